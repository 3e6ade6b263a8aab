// Regions, state, dead code and common subexpressions.

// RUN: tensorcheck opt --split-input-file --cse --fold-constants %s | FileCheck %s
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --cse --fold-constants %s | mlir-opt-22 --split-input-file -o /dev/null %}

// CHECK-LABEL: @constant_condition(
// CHECK-NEXT: %0 = tosa.abs %arg0
// CHECK-NEXT: return %0
func.func @constant_condition(%x: tensor<2xf32>) -> tensor<2xf32> {
  %no = "tosa.const"() <{values = dense<false> : tensor<i1>}> : () -> tensor<i1>
  %0 = "tosa.cond_if"(%no, %x) ({
  ^bb0(%a: tensor<2xf32>):
    %1 = tosa.exp %a : (tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1 : tensor<2xf32>
  }, {
  ^bb0(%a: tensor<2xf32>):
    %1 = tosa.abs %a : (tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1 : tensor<2xf32>
  }) : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// Rules reach into the branches, and a new constant stays in its region.
// CHECK-LABEL: @no_constant_condition(
// CHECK-NEXT: tosa.cond_if %arg0
// CHECK-NEXT: dense<0> : tensor<2xi32>
// CHECK-NEXT: tosa.yield
// CHECK-NEXT: else
// CHECK-NEXT: tosa.yield %arg1
func.func @no_constant_condition(%c: tensor<i1>, %x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<2xi32> {
    %1 = tosa.sub %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    tosa.yield %1 : tensor<2xi32>
  } else {
    %1 = tosa.identity %x : (tensor<2xi32>) -> tensor<2xi32>
    tosa.yield %1 : tensor<2xi32>
  }
  return %0 : tensor<2xi32>
}

// -----

// 3 doubles until it passes 100.
// CHECK-LABEL: @constant_loop(
// CHECK-NEXT: dense<192> : tensor<i32>
// CHECK-NEXT: return
func.func @constant_loop() -> tensor<i32> {
  %start = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0 = tosa.while_loop (%i = %start) : (tensor<i32>) -> tensor<i32> {
    %limit = "tosa.const"() <{values = dense<100> : tensor<i32>}> : () -> tensor<i32>
    %1 = tosa.greater %limit, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %1 : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>):
    %1 = tosa.add %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %1 : tensor<i32>
  }
  return %0 : tensor<i32>
}

// -----

// CHECK-LABEL: @endless_loop(
// CHECK: tosa.while_loop
func.func @endless_loop() -> tensor<i1> {
  %yes = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %0 = tosa.while_loop (%i = %yes) : (tensor<i1>) -> tensor<i1> {
    tosa.yield %i : tensor<i1>
  } do {
  ^bb0(%i: tensor<i1>):
    tosa.yield %i : tensor<i1>
  }
  return %0 : tensor<i1>
}

// -----

// CHECK-LABEL: @dead_code(
// CHECK-NEXT: return %arg0
func.func @dead_code(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.log %0 : (tensor<2xf32>) -> tensor<2xf32>
  return %x : tensor<2xf32>
}

// -----

tosa.variable @v = dense<1.0> : tensor<2xf32>
// CHECK-LABEL: @no_dead_code(
// CHECK-NEXT: tosa.custom
// CHECK-NEXT: tosa.cond_if
// CHECK-NEXT: tosa.variable_write @v, %arg1
func.func @no_dead_code(%c: tensor<i1>, %x: tensor<2xf32>) {
  %0 = tosa.custom %x {operator_name = "log", domain_name = "test", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.cond_if %c : tensor<i1> -> tensor<2xf32> {
    tosa.variable_write @v, %x : tensor<2xf32>
    tosa.yield %x : tensor<2xf32>
  } else {
    tosa.yield %x : tensor<2xf32>
  }
  return
}

// -----

// CHECK-LABEL: @common_subexpression(
// CHECK-NEXT: %0 = tosa.exp %arg0
// CHECK-NEXT: return %0, %0
func.func @common_subexpression(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// -----

tosa.variable @v = dense<1.0> : tensor<2xf32>
// CHECK-LABEL: @no_common_subexpression(
// CHECK-COUNT-2: tosa.variable_read
// CHECK-COUNT-2: tosa.maximum
func.func @no_common_subexpression(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = tosa.variable_read @v : tensor<2xf32>
  tosa.variable_write @v, %x : tensor<2xf32>
  %1 = tosa.variable_read @v : tensor<2xf32>
  %2 = tosa.maximum %0, %1 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %3 = tosa.maximum %0, %1 {nan_mode = IGNORE} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %2, %3 : tensor<2xf32>, tensor<2xf32>
}
