// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f(%arg0: tensor<1xf32>) -> tensor<1xf32> {
  %0 = tosa.exp %arg0 : (tensor<1xf32>) -> tensor<1xf32>
  %1 = tosa.log %0 : (tensor<1xf32>) -> tensor<1xf32>
  return %1 : tensor<1xf32>
}
