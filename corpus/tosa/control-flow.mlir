// Branches, loops, calls and variables, in the syntax of LLVM 22 and then of LLVM 19.

// RUN: tensorcheck run --split-input-file %s | FileCheck %s

tosa.variable @total = dense<[10, 20]> : tensor<2xi32>

// CHECK-LABEL: @branches
// CHECK-NEXT: result 0 = s32 8
// CHECK-NEXT: result 1 = s32 2
// CHECK-NOT: @add_or_subtract
func.func @branches() -> (tensor<i32>, tensor<i32>) {
  %yes = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %no = tosa.logical_not %yes : (tensor<i1>) -> tensor<i1>
  %0 = call @add_or_subtract(%yes) : (tensor<i1>) -> tensor<i32>
  %1 = call @add_or_subtract(%no) : (tensor<i1>) -> tensor<i32>
  return %0, %1 : tensor<i32>, tensor<i32>
}

func.func private @add_or_subtract(%c: tensor<i1>) -> tensor<i32> {
  %five = "tosa.const"() <{values = dense<5> : tensor<i32>}> : () -> tensor<i32>
  %three = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0 = tosa.cond_if %c (%a = %five, %b = %three) : tensor<i1> (tensor<i32>, tensor<i32>) -> tensor<i32> {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %1 = tosa.add %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %1 : tensor<i32>
  } else {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %1 = tosa.sub %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %1 : tensor<i32>
  }
  return %0 : tensor<i32>
}

// Both carried values are replaced at once: 0 1, 1 1, 1 2, ... 89 144.
// CHECK-LABEL: @fibonacci
// CHECK-NEXT: result 0 = s32 89
// CHECK-NEXT: result 1 = s32 144
func.func @fibonacci() -> (tensor<i32>, tensor<i32>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %limit = "tosa.const"() <{values = dense<100> : tensor<i32>}> : () -> tensor<i32>
  %0:2 = tosa.while_loop (%a = %zero, %b = %one) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>) {
    %1 = tosa.greater %limit, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %1 : tensor<i1>
  } do {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %1 = tosa.add %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %b, %1 : tensor<i32>, tensor<i32>
  }
  return %0#0, %0#1 : tensor<i32>, tensor<i32>
}

// A read is a copy: a later write leaves it alone.
// CHECK-LABEL: @doubles_a_variable
// CHECK-NEXT: result 0 = 2xs32 [10, 20]
// CHECK-NEXT: result 1 = 2xs32 [20, 40]
// CHECK-NEXT: variable @total = 2xs32 [20, 40]
func.func @doubles_a_variable() -> (tensor<2xi32>, tensor<2xi32>) {
  %old = tosa.variable_read @total : tensor<2xi32>
  %twice = tosa.add %old, %old : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  tosa.variable_write @total, %twice : tensor<2xi32>
  %new = tosa.variable_read @total : tensor<2xi32>
  return %old, %new : tensor<2xi32>, tensor<2xi32>
}

// -----

// CHECK-LABEL: @captures
// CHECK-NEXT: result 0 = f32 -1.5
// CHECK-NEXT: variable @seen = f32 -1.5
func.func @captures() -> tensor<f32> {
  tosa.variable @seen : tensor<f32>
  %no = "tosa.const"() <{value = dense<false> : tensor<i1>}> : () -> tensor<i1>
  %x = "tosa.const"() <{value = dense<1.5> : tensor<f32>}> : () -> tensor<f32>
  %0 = tosa.cond_if %no -> (tensor<f32>) {
    tosa.yield %x : tensor<f32>
  } else {
    %1 = tosa.negate %x : (tensor<f32>) -> tensor<f32>
    tosa.variable.write @seen, %1 : tensor<f32>
    tosa.yield %1 : tensor<f32>
  }
  %2 = tosa.variable.read @seen : tensor<f32>
  return %2 : tensor<f32>
}
