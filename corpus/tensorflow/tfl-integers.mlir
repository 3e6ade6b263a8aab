// Known answers for quantized operators. Those of the layers follow gemmlowp's rounding doubling
// product and rounding shift, and were not taken from tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck run %s --backend eigen | FileCheck %s
// RUN: tensorcheck run %s --backend onednn | FileCheck %s
// RUN: tensorcheck opt %s --tfl-quantize --fold-constants | tensorcheck run - | FileCheck %s

// CHECK-LABEL: @conv_2d_u8{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x3x2xu8 [[[[227, 43], [80, 33], [110, 41]], [[255, 51], [121, 0], [91, 0]]]]
func.func @conv_2d_u8() -> tensor<1x2x3x2x!quant.uniform<u8:f32, 0.023528476789885875:100>> {
  %0 = "tfl.pseudo_qconst"() {qtype = tensor<1x4x3x2x!quant.uniform<u8:f32, 0.0078125:128>>, value = dense<[[[[16, -4], [-85, 106], [66, 67]], [[-45, 54], [86, -34], [-66, 76]], [[30, -41], [-106, 72], [-24, 86]], [[-24, -7], [-94, -11], [-116, -107]]]]> : tensor<1x4x3x2xi8>} : () -> tensor<1x4x3x2x!quant.uniform<u8:f32, 0.0078125:128>>
  %1 = "tfl.pseudo_qconst"() {qtype = tensor<2x3x2x2x!quant.uniform<u8<1:255>:f32, 0.021826678373682216:151>>, value = dense<[[[[121, 104], [-25, 38]], [[29, 97], [-45, -2]], [[-119, -10], [46, -95]]], [[[-16, -128], [-33, 87]], [[47, 23], [126, 70]], [[-124, -55], [-115, -33]]]]> : tensor<2x3x2x2xi8>} : () -> tensor<2x3x2x2x!quant.uniform<u8<1:255>:f32, 0.021826678373682216:151>>
  %2 = "tfl.pseudo_qconst"() {qtype = tensor<2x!quant.uniform<i32:f32, 1.7052092479439231E-4>>, value = dense<[7254, -1583]> : tensor<2xi32>} : () -> tensor<2x!quant.uniform<i32:f32, 1.7052092479439231E-4>>
  %y = "tfl.conv_2d"(%0, %1, %2) {dilation_h_factor = 1 : i32, dilation_w_factor = 2 : i32, padding = "SAME", stride_h = 2 : i32, stride_w = 1 : i32, fused_activation_function = "NONE"} : (tensor<1x4x3x2x!quant.uniform<u8:f32, 0.0078125:128>>, tensor<2x3x2x2x!quant.uniform<u8<1:255>:f32, 0.021826678373682216:151>>, tensor<2x!quant.uniform<i32:f32, 1.7052092479439231E-4>>) -> tensor<1x2x3x2x!quant.uniform<u8:f32, 0.023528476789885875:100>>
  return %y : tensor<1x2x3x2x!quant.uniform<u8:f32, 0.023528476789885875:100>>
}

// CHECK-LABEL: @depthwise_for_each_channel{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x3x4xs8 [[[[9, -15, -20, -19], [40, -5, 40, -20], [-20, -14, -20, -18]], [[-17, -20, 12, -20], [25, -20, 40, -20], [12, -20, 40, -20]]]]
func.func @depthwise_for_each_channel() -> tensor<1x2x3x4x!quant.uniform<i8:f32, 0.1:-20>> {
  %0 = "tfl.pseudo_qconst"() {qtype = tensor<1x4x3x2x!quant.uniform<i8:f32, 0.05:-3>>, value = dense<[[[[56, -96], [54, -111], [28, 58]], [[15, 120], [7, 22], [46, -37]], [[-123, 114], [0, 38], [12, 109]], [[19, 54], [50, 12], [48, 81]]]]> : tensor<1x4x3x2xi8>} : () -> tensor<1x4x3x2x!quant.uniform<i8:f32, 0.05:-3>>
  %1 = "tfl.pseudo_qconst"() {qtype = tensor<1x3x2x4x!quant.uniform<i8<-127:127>:f32:3, {0.01,0.002,0.03,0.0005}>>, value = dense<[[[[-38, 109, 88, -83], [95, 94, 49, -12]], [[122, -34, 117, -42], [5, -91, 8, 123]], [[-85, -77, 87, -35], [112, 91, -5, -55]]]]> : tensor<1x3x2x4xi8>} : () -> tensor<1x3x2x4x!quant.uniform<i8<-127:127>:f32:3, {0.01,0.002,0.03,0.0005}>>
  %2 = "tfl.no_value"() {value} : () -> none
  %y = "tfl.depthwise_conv_2d"(%0, %1, %2) {depth_multiplier = 2 : i32, dilation_h_factor = 1 : i32, dilation_w_factor = 2 : i32, padding = "SAME", stride_h = 2 : i32, stride_w = 1 : i32, fused_activation_function = "RELU6"} : (tensor<1x4x3x2x!quant.uniform<i8:f32, 0.05:-3>>, tensor<1x3x2x4x!quant.uniform<i8<-127:127>:f32:3, {0.01,0.002,0.03,0.0005}>>, none) -> tensor<1x2x3x4x!quant.uniform<i8:f32, 0.1:-20>>
  return %y : tensor<1x2x3x4x!quant.uniform<i8:f32, 0.1:-20>>
}

// CHECK-LABEL: @fully_connected_rounds_twice{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 6x1xs8 [[1], [1], [2], [0], [-1], [-2]]
func.func @fully_connected_rounds_twice() -> tensor<6x1x!quant.uniform<i8:f32, 1.0>> {
  %0 = "tfl.pseudo_qconst"() {qtype = tensor<6x1x!quant.uniform<i8:f32, 0.5>>, value = dense<[[1], [2], [5], [-1], [-2], [-6]]> : tensor<6x1xi8>} : () -> tensor<6x1x!quant.uniform<i8:f32, 0.5>>
  %1 = "tfl.pseudo_qconst"() {qtype = tensor<1x1x!quant.uniform<i8:f32, 0.5>>, value = dense<[[1]]> : tensor<1x1xi8>} : () -> tensor<1x1x!quant.uniform<i8:f32, 0.5>>
  %2 = "tfl.no_value"() {value} : () -> none
  %y = "tfl.fully_connected"(%0, %1, %2) {keep_num_dims = false, fused_activation_function = "NONE"} : (tensor<6x1x!quant.uniform<i8:f32, 0.5>>, tensor<1x1x!quant.uniform<i8:f32, 0.5>>, none) -> tensor<6x1x!quant.uniform<i8:f32, 1.0>>
  return %y : tensor<6x1x!quant.uniform<i8:f32, 1.0>>
}

// CHECK-LABEL: @quantize_ties_away_from_zero{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 7xu8 [130, 128, 131, 132, 129, 1, 255]
func.func @quantize_ties_away_from_zero() -> tensor<7x!quant.uniform<u8<1:255>:f32, 0.5:129>> {
  %0 = "tfl.pseudo_const"() {value = dense<[0.25, -0.25, 0.75, 1.25, 0.24999999, -1000.0, 1000.0]> : tensor<7xf32>} : () -> tensor<7xf32>
  %y = "tfl.quantize"(%0) {qtype = tensor<7x!quant.uniform<u8<1:255>:f32, 0.5:129>>} : (tensor<7xf32>) -> tensor<7x!quant.uniform<u8<1:255>:f32, 0.5:129>>
  return %y : tensor<7x!quant.uniform<u8<1:255>:f32, 0.5:129>>
}

// CHECK-LABEL: @dequantize_along_an_axis{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2xf32 [[26, 63.5], [-2, 12]]
func.func @dequantize_along_an_axis() -> tensor<2x2xf32> {
  %0 = "tfl.pseudo_qconst"() {qtype = tensor<2x2x!quant.uniform<u8:f32:0, {0.5:128,2.0:1}>>, value = dense<[[-76, -1], [0, 7]]> : tensor<2x2xi8>} : () -> tensor<2x2x!quant.uniform<u8:f32:0, {0.5:128,2.0:1}>>
  %y = "tfl.dequantize"(%0) : (tensor<2x2x!quant.uniform<u8:f32:0, {0.5:128,2.0:1}>>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @add{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [7, -128, 127]
func.func @add() -> tensor<3x!quant.uniform<i8:f32, 0.6:-1>> {
  %0 = "tfl.pseudo_qconst"() {qtype = tensor<3x!quant.uniform<i8:f32, 0.5:2>>, value = dense<[10, -100, 127]> : tensor<3xi8>} : () -> tensor<3x!quant.uniform<i8:f32, 0.5:2>>
  %1 = "tfl.pseudo_qconst"() {qtype = tensor<3x!quant.uniform<i8:f32, 0.25>>, value = dense<[3, -128, 100]> : tensor<3xi8>} : () -> tensor<3x!quant.uniform<i8:f32, 0.25>>
  %y = "tfl.add"(%0, %1) {fused_activation_function = "NONE"} : (tensor<3x!quant.uniform<i8:f32, 0.5:2>>, tensor<3x!quant.uniform<i8:f32, 0.25>>) -> tensor<3x!quant.uniform<i8:f32, 0.6:-1>>
  return %y : tensor<3x!quant.uniform<i8:f32, 0.6:-1>>
}
