// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalize'

func.func @f(%arg0: tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 0, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() <{values = dense<-3.4028235e+38> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x1x1x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x1x2x1xf32>
  %3 = tosa.max_pool2d %2 {kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>} : (tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32>
  return %3 : tensor<1x1x1x1xf32>
}
