// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f() -> tensor<1xi1> {
  %0 = "tosa.const"() <{value = dense<2> : tensor<1xui8>}> : () -> tensor<1xui8>
  %1 = "tosa.const"() <{value = dense<255> : tensor<1xui8>}> : () -> tensor<1xui8>
  %2 = tosa.greater_equal %1, %0 : (tensor<1xui8>, tensor<1xui8>) -> tensor<1xi1>
  return %2 : tensor<1xi1>
}
