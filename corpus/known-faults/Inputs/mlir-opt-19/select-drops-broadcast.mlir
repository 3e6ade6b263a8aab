// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<2xi1>) -> tensor<2xf32> {
  %0 = tosa.select %arg1, %arg0, %arg0 : (tensor<2xi1>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
