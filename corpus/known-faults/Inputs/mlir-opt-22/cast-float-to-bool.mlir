// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalize'

func.func @f() -> tensor<1xi1> {
  %0 = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.cast %0 : (tensor<1xf32>) -> tensor<1xi1>
  return %1 : tensor<1xi1>
}
