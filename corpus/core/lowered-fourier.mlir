// The imaginary parts are exactly zero, and the lowering has them within the error of its sines. That
// is no loss of precision, and no evidence either.

// REQUIRES: mlir-opt-22
// RUN: %exits 3 tensorcheck verify %s --out %t \
// RUN:   --optimizer 'mlir-opt-22 -pass-pipeline="builtin.module(func.func(tosa-to-linalg))"' | FileCheck %s
// CHECK: result 1 differs, but its bounds are too wide
// CHECK: 0 failed, 0 unsupported, 1 undetermined

func.func @transforms(%x: tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>) {
  %c = "tosa.const"() <{values = dense<300.0> : tensor<1x2x2xf32>}> : () -> tensor<1x2x2xf32>
  %y = tosa.add %x, %c : (tensor<1x2x2xf32>, tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  %r:2 = tosa.rfft2d %y : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return %r#0, %r#1 : tensor<1x2x2xf32>, tensor<1x2x2xf32>
}
