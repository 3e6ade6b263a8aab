// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f() -> tensor<1xi1> {
  %0 = "tosa.const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.cast %0 : (tensor<1xi32>) -> tensor<1xi1>
  return %1 : tensor<1xi1>
}
