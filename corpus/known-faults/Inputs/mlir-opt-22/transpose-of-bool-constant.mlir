// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --tosa-reduce-transposes'

func.func @f() -> tensor<2x1xi1> {
  %0 = "tosa.const"() <{values = dense<[[false, true]]> : tensor<1x2xi1>}> : () -> tensor<1x2xi1>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<1x2xi1>) -> tensor<2x1xi1>
  return %1 : tensor<2x1xi1>
}
