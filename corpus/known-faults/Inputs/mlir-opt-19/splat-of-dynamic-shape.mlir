// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f() -> tensor<?xf32> {
  %0 = "tosa.const"() <{value = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = "tosa.const"() <{value = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.add %0, %1 : (tensor<1xf32>, tensor<1xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}
