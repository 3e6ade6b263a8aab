// Floating-point uses of operators whose other tests are on integers, which no backend takes.

// RUN: tensorcheck run --backend onednn --check %s 2>&1 | FileCheck %s
// RUN: tensorcheck run --backend eigen --check %s 2>&1 | FileCheck %s
// CHECK: against the reference: 0 wrong

func.func @conv3d(%x: tensor<1x2x2x2x1xf32>, %w: tensor<1x2x1x2x1xf32>, %b: tensor<1xf32>) -> tensor<1x1x2x1x1xf32> {
  %y = tosa.conv3d %x, %w, %b {pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>}
      : (tensor<1x2x2x2x1xf32>, tensor<1x2x1x2x1xf32>, tensor<1xf32>) -> tensor<1x1x2x1x1xf32>
  return %y : tensor<1x1x2x1x1xf32>
}

func.func @transpose_conv2d(%x: tensor<1x2x2x1xf32>, %w: tensor<1x2x2x1xf32>, %b: tensor<1xf32>) -> tensor<1x3x3x1xf32> {
  %y = tosa.transpose_conv2d %x, %w, %b {out_pad = array<i64: 0, 0, 0, 0>, out_shape = array<i64: 1, 3, 3, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>) -> tensor<1x3x3x1xf32>
  return %y : tensor<1x3x3x1xf32>
}

func.func @fully_connected(%x: tensor<2x3xf32>, %w: tensor<4x3xf32>, %b: tensor<4xf32>) -> tensor<1x4xf32> {
  %y = tosa.fully_connected %x, %w, %b : (tensor<2x3xf32>, tensor<4x3xf32>, tensor<4xf32>) -> tensor<2x4xf32>
  %product = tosa.reduce_prod %y {axis = 0 : i32} : (tensor<2x4xf32>) -> tensor<1x4xf32>
  return %product : tensor<1x4xf32>
}
