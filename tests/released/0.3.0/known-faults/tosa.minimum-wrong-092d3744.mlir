// RUN: tensorcheck verify %s --optimizer 'sh optimizer.sh' --seed 55335 --cases 24
// wrong: result 0 has 1 where 0 is right
// %arg0 = 1xf32 [0]
// %arg1 = 1xf32 [1]

func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<1xf32>) -> tensor<1xf32> {
  %0 = tosa.minimum %arg0, %arg1 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// The optimizer wrote:
// func.func @f(%arg0: tensor<1xf32>, %arg1: tensor<1xf32>) -> tensor<1xf32> {
//   %0 = tosa.maximum %arg0, %arg1 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
//   return %0 : tensor<1xf32>
// }
