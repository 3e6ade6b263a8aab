// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --tosa-layerwise-constant-fold'

func.func @f() -> tensor<1xi32> {
  %0 = "tosa.const"() <{value = dense<[-2147483648, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = tosa.reduce_min %0 {axis = 0 : i32} : (tensor<2xi32>) -> tensor<1xi32>
  return %1 : tensor<1xi32>
}
