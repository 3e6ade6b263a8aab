// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f(%arg0: tensor<?xi32>) -> tensor<?xi32> {
  %0 = "tosa.const"() <{value = dense<0> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = tosa.add %arg0, %0 : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  return %1 : tensor<?xi32>
}
