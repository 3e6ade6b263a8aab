// What is declined, and what is past a limit.

// RUN: %exits 3 tensorcheck run %s --function custom 2>&1 | FileCheck %s --check-prefix=CUSTOM
// CUSTOM: unsupported: {{.*}}limits.mlir:[[@LINE+2]]:8: 'tosa.custom': a custom operator has no meaning
func.func @custom(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = tosa.custom %x {operator_name = "f", domain_name = "d", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// RUN: %exits 3 tensorcheck run %s --function eight_bit_floats 2>&1 | FileCheck %s --check-prefix=FP8
// FP8: type {{.*}}f8E4M3FN{{.*}} is not supported
func.func @eight_bit_floats(%x: tensor<2xf8E4M3FN>) -> tensor<2xf8E4M3FN> {
  %0 = tosa.identity %x : (tensor<2xf8E4M3FN>) -> tensor<2xf8E4M3FN>
  return %0 : tensor<2xf8E4M3FN>
}

// RUN: %exits 2 tensorcheck run %s --function endless 2>&1 | FileCheck %s --check-prefix=TRIPS
// TRIPS: 'tosa.while_loop': the program is past the limit of 131072 loop trips
func.func @endless() -> tensor<i1> {
  %yes = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %y = tosa.while_loop (%c = %yes) : (tensor<i1>) -> tensor<i1> {
    tosa.yield %c : tensor<i1>
  } do {
  ^bb0(%c: tensor<i1>):
    tosa.yield %c : tensor<i1>
  }
  return %y : tensor<i1>
}

// RUN: %exits 2 tensorcheck run %s --function recursive 2>&1 | FileCheck %s --check-prefix=DEPTH
// DEPTH: past the limit of 100 calls and regions within one another, which --max-call-depth raises
func.func @recursive(%x: tensor<f32>) -> tensor<f32> {
  %y = call @recursive(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// RUN: %exits 2 tensorcheck run %s --function huge 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: %exits 2 tensorcheck verify %s %s --function huge 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: 100000x100000 is past the limit of 33554432 elements
func.func @huge(%x: tensor<100000x100000xf32>) -> tensor<100000x100000xf32> {
  return %x : tensor<100000x100000xf32>
}

// RUN: %exits 2 tensorcheck run %s --function slow 2>&1 | FileCheck %s --check-prefix=WORK
// WORK: 'tosa.matmul': the program is past the limit of 34359738368 multiply-adds in one run, which --max-work raises
func.func @slow(%x: tensor<1x5000x5000xf32>) -> tensor<1x5000x5000xf32> {
  %y = tosa.matmul %x, %x : (tensor<1x5000x5000xf32>, tensor<1x5000x5000xf32>) -> tensor<1x5000x5000xf32>
  return %y : tensor<1x5000x5000xf32>
}

// RUN: %exits 2 tensorcheck run %s --function huge_constant 2>&1 | FileCheck %s --check-prefix=SPLAT
// SPLAT: 'tosa.const': a constant is past the limit of 33554432 elements, which --max-elements raises
func.func @huge_constant() -> tensor<16000x16000xf32> {
  %y = "tosa.const"() <{values = dense<1.0> : tensor<16000x16000xf32>}> : () -> tensor<16000x16000xf32>
  return %y : tensor<16000x16000xf32>
}
