// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --tosa-reduce-transposes'

func.func @f(%arg0: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<1x1xf32>) -> tensor<1x1xf32>
  %1 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.negate %0, %1, %1 : (tensor<1x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<1x1xf32>) -> tensor<1x1xf32>
  return %3 : tensor<1x1xf32>
}
