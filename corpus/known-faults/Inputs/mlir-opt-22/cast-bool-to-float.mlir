// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalize'

func.func @f() -> tensor<1xf32> {
  %0 = "tosa.const"() <{values = dense<true> : tensor<1xi1>}> : () -> tensor<1xi1>
  %1 = tosa.cast %0 : (tensor<1xi1>) -> tensor<1xf32>
  return %1 : tensor<1xf32>
}
