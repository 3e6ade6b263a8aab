// Shrunk programs on which LLVM 22.1.8 is wrong; docs/findings.md says how.

// REQUIRES: mlir-opt-22
// RUN: %exits 1 tensorcheck verify %s --split-input-file --no-known-faults --seed 0 --out %t \
// RUN:   --optimizer 'mlir-opt-22 -pass-pipeline="builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith))"' | FileCheck %s
// CHECK: 0 passed, 9 failed, 0 unsupported, 0 undetermined

func.func @finite_seed(%arg0: tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> {
  %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}

// -----

func.func @negative_offset(%arg0: tensor<1x1x2x1xi8>) -> tensor<1x1x4x1xi32> {
  %0 = tosa.const_shape {values = dense<[1, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.resize %arg0, %0, %1, %2 {mode = BILINEAR} : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x4x1xi32>
  return %3 : tensor<1x1x4x1xi32>
}

// -----

func.func @dynamic_channels(%arg0: tensor<1x1x1x2xf32>, %arg1: tensor<1x1x1x2xf32>, %arg2: tensor<1xf32>) -> tensor<1x1x1x?xf32> {
  %0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.conv2d %arg0, %arg1, %arg2, %0, %0 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x1x2xf32>, tensor<1x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x?xf32>
  return %1 : tensor<1x1x1x?xf32>
}

// -----

func.func @unsigned_cast(%arg0: tensor<1xf32>) -> tensor<1xui16> {
  %0 = tosa.cast %arg0 : (tensor<1xf32>) -> tensor<1xui16>
  return %0 : tensor<1xui16>
}

// -----

func.func @unsigned_clamp(%arg0: tensor<1xui16>) -> tensor<1xui16> {
  %0 = tosa.clamp %arg0 {min_val = 2 : ui16, max_val = 65535 : ui16} : (tensor<1xui16>) -> tensor<1xui16>
  return %0 : tensor<1xui16>
}

// -----

func.func @unsigned_constant(%arg0: tensor<1xui32>) -> tensor<1xui32> {
  %0 = tosa.bitwise_not %arg0 : (tensor<1xui32>) -> tensor<1xui32>
  return %0 : tensor<1xui32>
}

// -----

func.func @resize_of_one(%arg0: tensor<1x1x1x1xi16>) -> tensor<1x1x1x1xi48> {
  %0 = tosa.const_shape {values = dense<[1, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.resize %arg0, %0, %1, %2 {mode = BILINEAR} : (tensor<1x1x1x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x1x1xi48>
  return %3 : tensor<1x1x1x1xi48>
}

// -----

func.func @open_slice(%arg0: tensor<2xf32>) -> tensor<1xf32> {
  %0 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<2xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf32>
  return %2 : tensor<1xf32>
}

// -----

func.func @dynamic_result(%arg0: tensor<1x1x1xf32>, %arg1: tensor<1x1xi32>) -> tensor<1x?x1xf32> {
  %0 = tosa.gather %arg0, %arg1 : (tensor<1x1x1xf32>, tensor<1x1xi32>) -> tensor<1x?x1xf32>
  return %0 : tensor<1x?x1xf32>
}
