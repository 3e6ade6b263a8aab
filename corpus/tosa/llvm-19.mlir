// Known answers in the syntax of LLVM 19, where most parameters are attributes.
// The expected values follow from the pseudocode of TOSA 1.0.1, and
// were not taken from tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck opt %s --mlir-print-op-generic | tensorcheck run - | FileCheck %s
// RUN: tensorcheck verify %s --optimizer builtin --out %t | FileCheck %s --check-prefix=FOLDED
// FOLDED: 24 passed, 0 failed, 0 unsupported, 0 undetermined

// CHECK-LABEL: @int_div{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [3, -3]
func.func @int_div() -> tensor<2xi32> {
  %0 = "tosa.const"() <{value = dense<[7, -7]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = "tosa.const"() <{value = dense<[2, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.int_div %0, %1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @reduce_prod{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x1xs32 [[6], [120]]
func.func @reduce_prod() -> tensor<2x1xi32> {
  %0 = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %y = tosa.reduce_prod %0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x1xi32>
  return %y : tensor<2x1xi32>
}

// CHECK-LABEL: @unequal_ranks{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x3xs32 [[11, 22, 33], [14, 25, 36]]
func.func @unequal_ranks() -> tensor<2x3xi32> {
  %0 = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %1 = "tosa.const"() <{value = dense<[10, 20, 30]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %y = tosa.add %0, %1 : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CHECK-LABEL: @mul_shift{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [2, -1]
func.func @mul_shift() -> tensor<2xi32> {
  %0 = "tosa.const"() <{value = dense<[3, -3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = "tosa.const"() <{value = dense<[2, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.mul %0, %1 {shift = 2 : i8} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @transpose{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x2xs32 [[1, 4], [2, 5], [3, 6]]
func.func @transpose() -> tensor<3x2xi32> {
  %0 = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %1 = "tosa.const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.transpose %0, %1 : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

// CHECK-LABEL: @reshape{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x2xs32 [[1, 2], [3, 4], [5, 6]]
func.func @reshape() -> tensor<3x2xi32> {
  %0 = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %y = tosa.reshape %0 {new_shape = array<i64: -1, 2>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

// CHECK-LABEL: @slice{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2xs32 [[5, 6]]
func.func @slice() -> tensor<1x2xi32> {
  %0 = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %y = tosa.slice %0 {start = array<i64: 1, 1>, size = array<i64: 1, 2>} : (tensor<2x3xi32>) -> tensor<1x2xi32>
  return %y : tensor<1x2xi32>
}

// CHECK-LABEL: @tile{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs32 [1, 2, 1, 2]
func.func @tile() -> tensor<4xi32> {
  %0 = "tosa.const"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.tile %0 {multiples = array<i64: 2>} : (tensor<2xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @pad_with_zero{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 5xf32 [0, 1, 2, 0, 0]
func.func @pad_with_zero() -> tensor<5xf32> {
  %0 = "tosa.const"() <{value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %1 = "tosa.const"() <{value = dense<[[1, 2]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %y = tosa.pad %0, %1 : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @pad_with_zero_point{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [-5, 1, 2]
func.func @pad_with_zero_point() -> tensor<3xi8> {
  %0 = "tosa.const"() <{value = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %1 = "tosa.const"() <{value = dense<[[1, 0]]> : tensor<1x2xi64>}> : () -> tensor<1x2xi64>
  %y = tosa.pad %0, %1 {quantization_info = #tosa.pad_quant<input_zp = -5>} : (tensor<2xi8>, tensor<1x2xi64>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @pad_with_value{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [1, 2, 7]
func.func @pad_with_value() -> tensor<3xf32> {
  %0 = "tosa.const"() <{value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %1 = "tosa.const"() <{value = dense<[[0, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %2 = "tosa.const"() <{value = dense<7.0> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.pad %0, %1, %2 : (tensor<2xf32>, tensor<1x2xi32>, tensor<f32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @clamp_integers{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [-1, 0, 127]
func.func @clamp_integers() -> tensor<3xi8> {
  %0 = "tosa.const"() <{value = dense<[-9, 0, 127]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %y = tosa.clamp %0 {min_int = -1 : i64, max_int = 1000 : i64, min_fp = 0.5 : f32, max_fp = 2.0 : f32} : (tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @clamp_floats{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [0.5, 1, 2]
func.func @clamp_floats() -> tensor<3xf32> {
  %0 = "tosa.const"() <{value = dense<[-9.0, 1.0, 9.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.clamp %0 {min_int = -1 : i64, max_int = 1000 : i64, min_fp = 0.5 : f32, max_fp = 2.0 : f32} : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @negate{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [126, -12, -128]
func.func @negate() -> tensor<3xi8> {
  %0 = "tosa.const"() <{value = dense<[-128, 10, 127]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %y = tosa.negate %0 {quantization_info = #tosa.unary_quant<input_zp = 3, output_zp = -5>} : (tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @conv2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x2xs32 [[[[-54, -4], [-138, 52]], [[-27, 12], [-73, -72]]]]
func.func @conv2d() -> tensor<1x2x2x2xi32> {
  %0 = "tosa.const"() <{value = dense<[[[[1], [9], [0]], [[2], [-5], [4]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1xi8>
  %1 = "tosa.const"() <{value = dense<[[[[4], [9]], [[8], [2]]], [[[5], [-5]], [[-4], [3]]]]> : tensor<2x2x2x1xi8>}> : () -> tensor<2x2x2x1xi8>
  %2 = "tosa.const"() <{value = dense<[9, 6]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.conv2d %0, %1, %2 {pad = array<i64: 0, 1, 1, 0>, stride = array<i64: 1, 2>, dilation = array<i64: 1, 1>, quantization_info = #tosa.conv_quant<input_zp = 5, weight_zp = -3>} : (tensor<1x2x3x1xi8>, tensor<2x2x2x1xi8>, tensor<2xi32>) -> tensor<1x2x2x2xi32>
  return %y : tensor<1x2x2x2xi32>
}

// CHECK-LABEL: @transpose_conv2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x3x4x2xs32 [[[[-19, -26], [-11, 46], [22, -42], [-51, 16]], [[-56, -14], [-73, -96], [-153, 47], [-28, -22]], [[-24, 9], [-116, -2], [-52, -53], [4, 0]]]]
func.func @transpose_conv2d() -> tensor<1x3x4x2xi32> {
  %0 = "tosa.const"() <{value = dense<[[[[1], [9], [0]], [[2], [-5], [4]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1xi8>
  %1 = "tosa.const"() <{value = dense<[[[[4], [9]], [[8], [2]]], [[[5], [-5]], [[-4], [3]]]]> : tensor<2x2x2x1xi8>}> : () -> tensor<2x2x2x1xi8>
  %2 = "tosa.const"() <{value = dense<[9, 6]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.transpose_conv2d %0, %1, %2 {out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, out_shape = array<i64: 1, 3, 4, 2>, quantization_info = #tosa.conv_quant<input_zp = 5, weight_zp = -3>} : (tensor<1x2x3x1xi8>, tensor<2x2x2x1xi8>, tensor<2xi32>) -> tensor<1x3x4x2xi32>
  return %y : tensor<1x3x4x2xi32>
}

// CHECK-LABEL: @fully_connected{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2xs32 [[119, 209]]
func.func @fully_connected() -> tensor<1x2xi32> {
  %0 = "tosa.const"() <{value = dense<[[6, 8]]> : tensor<1x2xi8>}> : () -> tensor<1x2xi8>
  %1 = "tosa.const"() <{value = dense<[[1, 2], [-3, 0]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
  %2 = "tosa.const"() <{value = dense<[100, 200]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.fully_connected %0, %1, %2 {quantization_info = #tosa.conv_quant<input_zp = 5, weight_zp = -3>} : (tensor<1x2xi8>, tensor<2x2xi8>, tensor<2xi32>) -> tensor<1x2xi32>
  return %y : tensor<1x2xi32>
}

// CHECK-LABEL: @matmul{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2xs32 [[[-34, -128], [-128, -123]]]
func.func @matmul() -> tensor<1x2x2xi32> {
  %0 = "tosa.const"() <{value = dense<[[[-3, -5, -7], [2, -9, 3]]]> : tensor<1x2x3xi8>}> : () -> tensor<1x2x3xi8>
  %1 = "tosa.const"() <{value = dense<[[[-6, 1], [9, 8], [-5, 1]]]> : tensor<1x3x2xi8>}> : () -> tensor<1x3x2xi8>
  %y = tosa.matmul %0, %1 {quantization_info = #tosa.matmul_quant<a_zp = 3, b_zp = -2>} : (tensor<1x2x3xi8>, tensor<1x3x2xi8>) -> tensor<1x2x2xi32>
  return %y : tensor<1x2x2xi32>
}

// CHECK-LABEL: @avg_pool2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x1xs8 [[[[67], [127]], [[67], [127]]]]
func.func @avg_pool2d() -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{value = dense<[[[[1], [-2], [127]], [[2], [-5], [127]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1xi8>
  %y = tosa.avg_pool2d %0 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 2>, pad = array<i64: 1, 0, 1, 1>, acc_type = i32, quantization_info = #tosa.unary_quant<input_zp = 2, output_zp = 70>} : (tensor<1x2x3x1xi8>) -> tensor<1x2x2x1xi8>
  return %y : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @resize{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x4x3x1xs32 [[[[8], [-12], [-32]], [[24], [6], [-12]], [[56], [42], [28]], [[72], [60], [48]]]]
func.func @resize() -> tensor<1x4x3x1xi32> {
  %0 = "tosa.const"() <{value = dense<[[[[1], [-4]], [[9], [6]]]]> : tensor<1x2x2x1xi8>}> : () -> tensor<1x2x2x1xi8>
  %y = tosa.resize %0 {scale = array<i64: 4, 2, 2, 1>, offset = array<i64: -1, 0>, border = array<i64: 1, 0>, mode = "BILINEAR"} : (tensor<1x2x2x1xi8>) -> tensor<1x4x3x1xi32>
  return %y : tensor<1x4x3x1xi32>
}

// CHECK-LABEL: @rescale{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs8 [4, 5, 2, 2]
func.func @rescale() -> tensor<4xi8> {
  %0 = "tosa.const"() <{value = dense<[1, 5, -3, -2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %y = tosa.rescale %0 {input_zp = 0 : i32, output_zp = 3 : i32, multiplier = array<i32: 1073741824>, shift = array<i8: 32>, scale32 = true, double_round = true, per_channel = false} : (tensor<4xi32>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @rescale_from_ui8{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [-128, 0, 127]
func.func @rescale_from_ui8() -> tensor<3xi8> {
  %0 = "tosa.const"() <{value = dense<[0, 128, 255]> : tensor<3xui8>}> : () -> tensor<3xui8>
  %y = tosa.rescale %0 {input_zp = 128 : i32, output_zp = 0 : i32, multiplier = array<i32: 1073741824>, shift = array<i8: 30>, scale32 = true, double_round = false, per_channel = false} : (tensor<3xui8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @cast_from_ui8{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [200, 1]
func.func @cast_from_ui8() -> tensor<2xi32> {
  %0 = "tosa.const"() <{value = dense<[200, 1]> : tensor<2xui8>}> : () -> tensor<2xui8>
  %y = tosa.cast %0 : (tensor<2xui8>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @cast_to_ui8{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xu8 [0, 200, 255]
func.func @cast_to_ui8() -> tensor<3xui8> {
  %0 = "tosa.const"() <{value = dense<[-3.0, 200.5, 300.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.cast %0 : (tensor<3xf32>) -> tensor<3xui8>
  return %y : tensor<3xui8>
}
