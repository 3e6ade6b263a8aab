// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f(%arg0: tensor<1xf32>) -> tensor<1xf32> {
  %0 = tosa.clamp %arg0 {min_fp = -2.0 : f32, min_int = -2 : i64, max_fp = -2.0 : f32, max_int = -2 : i64} : (tensor<1xf32>) -> tensor<1xf32>
  %1 = tosa.clamp %0 {min_fp = 2.0 : f32, min_int = 2 : i64, max_fp = 2.0 : f32, max_int = 2 : i64} : (tensor<1xf32>) -> tensor<1xf32>
  return %1 : tensor<1xf32>
}
