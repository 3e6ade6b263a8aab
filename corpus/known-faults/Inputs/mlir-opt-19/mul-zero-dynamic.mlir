// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %0 = "tosa.const"() <{value = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.mul %0, %arg0 {shift = 0 : i8} : (tensor<1xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
