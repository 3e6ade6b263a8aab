// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f() -> tensor<1xi32> {
  %0 = "tosa.const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = tosa.mul %0, %1 {shift = 3 : i8} : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %2 : tensor<1xi32>
}
