// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<1xf32>) -> tensor<1xf32> {
  %0 = tosa.concat %arg0, %arg1 {axis = 0 : i32} : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  %1 = tosa.slice %0 {start = array<i64: 1>, size = array<i64: -1>} : (tensor<2xf32>) -> tensor<1xf32>
  return %1 : tensor<1xf32>
}
