// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalize'

func.func @f(%arg0: tensor<1xf32>) -> tensor<1xf32> {
  %0 = tosa.clamp %arg0 {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<1xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
