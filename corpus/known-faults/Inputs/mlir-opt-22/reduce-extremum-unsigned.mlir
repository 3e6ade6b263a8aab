// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --tosa-layerwise-constant-fold'

func.func @f() -> tensor<1xui16> {
  %0 = "tosa.const"() <{values = dense<[2, 65535]> : tensor<2xui16>}> : () -> tensor<2xui16>
  %1 = tosa.reduce_max %0 {axis = 0 : i32} : (tensor<2xui16>) -> tensor<1xui16>
  return %1 : tensor<1xui16>
}
