// Shrunk programs on which LLVM 22.1.8 is wrong; docs/findings.md says how.

// REQUIRES: mlir-opt-22
// RUN: %exits 1 tensorcheck verify %s --split-input-file --no-known-faults --seed 0 --out %t \
// RUN:   --optimizer 'mlir-opt-22 --tosa-infer-shapes' | FileCheck %s
// CHECK: 0 passed, 2 failed, 0 unsupported, 0 undetermined

func.func @broadcast_bias(%arg0: tensor<1x1x1x1xf32>, %arg1: tensor<?x1x1x1xf32>, %arg2: tensor<1xf32>) -> tensor<1x1x1x?xf32> {
  %0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.conv2d %arg0, %arg1, %arg2, %0, %0 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x1x1xf32>, tensor<?x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x?xf32>
  return %1 : tensor<1x1x1x?xf32>
}

// -----

func.func @transposed_channels(%arg0: tensor<1x1x1x1xf32>, %arg1: tensor<?x1x1x1xf32>, %arg2: tensor<2xf32>) -> tensor<1x1x1x?xf32> {
  %0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.transpose_conv2d %arg0, %arg1, %arg2, %0, %0 {out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x1x1xf32>, tensor<?x1x1x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x?xf32>
  return %1 : tensor<1x1x1x?xf32>
}
