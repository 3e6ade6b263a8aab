// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --tosa-optional-decompositions'

func.func @f(%arg0: tensor<1x1x1x?xf32>, %arg1: tensor<1x1x1x1xf32>, %arg2: tensor<1xf32>) -> tensor<1x1x1x1xf32> {
  %0 = tosa.conv2d %arg0, %arg1, %arg2 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x?xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}
