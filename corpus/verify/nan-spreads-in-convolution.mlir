// RUN: split-file %s %t
// RUN: tensorcheck verify %t/before.mlir %t/padded.mlir --out %t/out
// RUN: %exits 1 tensorcheck verify %t/before.mlir %t/shifted.mlir --out %t/out

// A weight of zero beside the real one takes a NaN to an output that the source computes without
// it. TOSA's default bound for a convolution allows that. It does not allow the wrong tap.

//--- before.mlir
func.func @f(%x: tensor<1x1x3x1xf32>, %bias: tensor<1xf32>) -> tensor<1x1x3x1xf32> {
  %w = "tosa.const"() <{value = dense<2.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %y = tosa.conv2d %x, %w, %bias {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x3x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

//--- padded.mlir
func.func @f(%x: tensor<1x1x3x1xf32>, %bias: tensor<1xf32>) -> tensor<1x1x3x1xf32> {
  %w = "tosa.const"() <{value = dense<[[[[2.0], [0.0]]]]> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %y = tosa.conv2d %x, %w, %bias {pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x3x1xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

//--- shifted.mlir
func.func @f(%x: tensor<1x1x3x1xf32>, %bias: tensor<1xf32>) -> tensor<1x1x3x1xf32> {
  %w = "tosa.const"() <{value = dense<[[[[0.0], [2.0]]]]> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %y = tosa.conv2d %x, %w, %bias {pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x3x1xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}
