// The spellings that only LLVM 20 or 21 has, and the generic form that mlir-opt prints.

// RUN: tensorcheck run --split-input-file %s | FileCheck %s

// CHECK-LABEL: @llvm_20
// CHECK-NEXT: result 0 = 3xf32 [9, 4, 0.25]
func.func @llvm_20() -> tensor<3xf32> {
  %x = "tosa.const"() <{value = dense<[2.0, 0x7FC00000]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %value = "tosa.const"() <{value = dense<3.0> : tensor<f32>}> : () -> tensor<f32>
  %amounts = tosa.const_shape {value = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.pad %x, %amounts, %value : (tensor<2xf32>, !tosa.shape<2>, tensor<f32>) -> tensor<3xf32>
  %1 = tosa.clamp %0 {min_int = 0 : i64, max_int = 0 : i64, min_fp = 0.5 : f32, max_fp = 8.0 : f32, nan_mode = "IGNORE"} : (tensor<3xf32>) -> tensor<3xf32>
  %2 = tosa.mul %1, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// -----

"tosa.variable"() <{name = "kept", var_shape = dense<2> : tensor<1xindex>, type = i32, initial_value = dense<[1, -2]> : tensor<2xi32>}> : () -> ()

// Rounding twice takes 1 / 4 to 1 and -2 / 4 to -1.
// CHECK-LABEL: @llvm_21
// CHECK-NEXT: result 0 = 2xs32 [1, -1]
func.func @llvm_21() -> tensor<2xi32> {
  %x = "tosa.variable_read"() <{name = "kept"}> : () -> tensor<2xi32>
  %multiplier = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tosa.rescale"(%x, %multiplier, %shift, %zero, %zero) <{input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = "DOUBLE_ROUND", scale32 = true}> : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
