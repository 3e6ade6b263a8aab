// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalize'

func.func @f() -> tensor<1xi1> {
  %0 = "tosa.const"() <{values = dense<2> : tensor<1xui8>}> : () -> tensor<1xui8>
  %1 = "tosa.const"() <{values = dense<255> : tensor<1xui8>}> : () -> tensor<1xui8>
  %2 = tosa.greater_equal %1, %0 : (tensor<1xui8>, tensor<1xui8>) -> tensor<1xi1>
  return %2 : tensor<1xi1>
}
