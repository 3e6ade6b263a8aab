// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalize'

func.func @f(%arg0: tensor<?xi32>) -> tensor<?xi32> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = tosa.add %arg0, %0 : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  return %1 : tensor<?xi32>
}
