// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalize'

func.func @f(%arg0: tensor<1xf32>) -> tensor<?xf32> {
  %0 = tosa.reverse %arg0 {axis = 0 : i32} : (tensor<1xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
