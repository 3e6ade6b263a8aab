// Rewrites that are right only without NaN, infinity and overflow.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/before.mlir %t/after.mlir --out %t | FileCheck %s
// CHECK-COUNT-5: one side is NaN or infinite, which --assume-finite leaves out
// CHECK: 0 passed, 5 failed

// RUN: tensorcheck verify %t/before.mlir %t/after.mlir --assume-finite | FileCheck %s --check-prefix=FINITE
// FINITE: 5 passed, 0 failed

// Only the NaN of a negative logarithm arises from ordinary values.
// RUN: %exits 1 tensorcheck verify %t/before.mlir %t/after.mlir --out %t --values exact --values real | FileCheck %s --check-prefix=ORDINARY
// ORDINARY: 4 passed, 1 failed

//--- before.mlir

func.func @times_zero(%x: tensor<64xf32>) -> tensor<64xf32> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %p = "tosa.const"() <{values = dense<0.0> : tensor<64xf32>}> : () -> tensor<64xf32>
  %y = tosa.mul %x, %p, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @overflow_removed(%x: tensor<64xf32>) -> tensor<64xf32> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %p = "tosa.const"() <{values = dense<4.0> : tensor<64xf32>}> : () -> tensor<64xf32>
  %q = "tosa.const"() <{values = dense<0.25> : tensor<64xf32>}> : () -> tensor<64xf32>
  %0 = tosa.mul %x, %p, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  %y = tosa.mul %0, %q, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @overflow_added(%x: tensor<64xf32>) -> tensor<64xf32> {
  return %x : tensor<64xf32>
}

func.func @distributes(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<64xf32> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.add %b, %c : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.mul %a, %0, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @exp_of_log(%x: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tosa.log %x : (tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.exp %0 : (tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

//--- after.mlir

func.func @times_zero(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = "tosa.const"() <{values = dense<0.0> : tensor<64xf32>}> : () -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @overflow_removed(%x: tensor<64xf32>) -> tensor<64xf32> {
  return %x : tensor<64xf32>
}

func.func @overflow_added(%x: tensor<64xf32>) -> tensor<64xf32> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %p = "tosa.const"() <{values = dense<4.0> : tensor<64xf32>}> : () -> tensor<64xf32>
  %q = "tosa.const"() <{values = dense<0.25> : tensor<64xf32>}> : () -> tensor<64xf32>
  %0 = tosa.mul %x, %p, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  %y = tosa.mul %0, %q, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @distributes(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<64xf32> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %a, %b, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  %1 = tosa.mul %a, %c, %z : (tensor<64xf32>, tensor<64xf32>, tensor<1xi8>) -> tensor<64xf32>
  %y = tosa.add %0, %1 : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @exp_of_log(%x: tensor<64xf32>) -> tensor<64xf32> {
  return %x : tensor<64xf32>
}
