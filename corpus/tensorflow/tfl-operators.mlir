// Known answers for the tfl operators, computed from their definitions and not by tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck run %s --backend eigen --check > %t.log
// RUN: tensorcheck run %s --backend onednn --check > %t.log
// RUN: tensorcheck opt %s --fold-constants -o %t.mlir
// RUN: tensorcheck run %t.mlir | FileCheck %s
// RUN: FileCheck %s --check-prefix=FOLDED --implicit-check-not='"tfl.{{.*}}"(%%' < %t.mlir
// FOLDED: @softmax

// CHECK-LABEL: @conv_2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x3x2xf32 [[[[0, 42], [40, 123], [14, 2]], [[20, 0], [13, 0], [6, 6]]]]
func.func @conv_2d() -> tensor<1x2x3x2xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tfl.pseudo_const"() {value = dense<[[[[3.0, -3.0], [-5.0, 6.0]], [[-3.0, 1.0], [-1.0, 2.0]], [[-1.0, 2.0], [-2.0, 6.0]]], [[[1.0, -5.0], [3.0, 5.0]], [[6.0, 6.0], [-1.0, -2.0]], [[-6.0, 0.0], [-5.0, -3.0]]]]> : tensor<2x3x2x2xf32>} : () -> tensor<2x3x2x2xf32>
  %2 = "tfl.pseudo_const"() {value = dense<[10.0, -20.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "tfl.conv_2d"(%0, %1, %2) {dilation_h_factor = 1 : i32, dilation_w_factor = 2 : i32, padding = "SAME", stride_h = 2 : i32, stride_w = 1 : i32, fused_activation_function = "RELU"} : (tensor<1x4x3x2xf32>, tensor<2x3x2x2xf32>, tensor<2xf32>) -> tensor<1x2x3x2xf32>
  return %y : tensor<1x2x3x2xf32>
}

// CHECK-LABEL: @depthwise_conv_2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x3x4xf32 [[[[-52, 3, 22, -25], [-28, -29, -65, 103], [29, -24, 25, -43]], [[24, 6, 0, -8], [30, 4, 8, -3], [6, -12, -16, 12]]]]
func.func @depthwise_conv_2d() -> tensor<1x2x3x4xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tfl.pseudo_const"() {value = dense<[[[[-1.0, 2.0, 3.0, -1.0], [-4.0, -1.0, -2.0, 5.0]], [[2.0, -5.0, -2.0, 4.0], [-1.0, -2.0, -4.0, 6.0]], [[-5.0, 4.0, -4.0, 5.0], [5.0, -2.0, 1.0, -4.0]]]]> : tensor<1x3x2x4xf32>} : () -> tensor<1x3x2x4xf32>
  %2 = "tfl.no_value"() {value} : () -> none
  %y = "tfl.depthwise_conv_2d"(%0, %1, %2) {depth_multiplier = 2 : i32, dilation_h_factor = 1 : i32, dilation_w_factor = 2 : i32, padding = "SAME", stride_h = 2 : i32, stride_w = 1 : i32, fused_activation_function = "NONE"} : (tensor<1x4x3x2xf32>, tensor<1x3x2x4xf32>, none) -> tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @fully_connected{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4x2xf32 [[-9, -24], [21, -44], [-8, 42], [9, -34]]
func.func @fully_connected() -> tensor<4x2xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[[5.0, -6.0, -5.0], [3.0, 2.0, 0.0]], [[-6.0, -3.0, 5.0], [3.0, -1.0, -2.0]]]> : tensor<2x2x3xf32>} : () -> tensor<2x2x3xf32>
  %1 = "tfl.pseudo_const"() {value = dense<[[1.0, 4.0, 0.0], [-4.0, -6.0, 4.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %2 = "tfl.pseudo_const"() {value = dense<[10.0, -20.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "tfl.fully_connected"(%0, %1, %2) {keep_num_dims = false, fused_activation_function = "NONE"} : (tensor<2x2x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// CHECK-LABEL: @fully_connected_keeps_dims{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2x2xf32 [[[0, 0], [6, 0]], [[0, 6], [6, 0]]]
func.func @fully_connected_keeps_dims() -> tensor<2x2x2xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[[5.0, -6.0, -5.0], [3.0, 2.0, 0.0]], [[-6.0, -3.0, 5.0], [3.0, -1.0, -2.0]]]> : tensor<2x2x3xf32>} : () -> tensor<2x2x3xf32>
  %1 = "tfl.pseudo_const"() {value = dense<[[1.0, 4.0, 0.0], [-4.0, -6.0, 4.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %2 = "tfl.pseudo_const"() {value = dense<[10.0, -20.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "tfl.fully_connected"(%0, %1, %2) {keep_num_dims = true, fused_activation_function = "RELU6"} : (tensor<2x2x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x2x2xf32>
  return %y : tensor<2x2x2xf32>
}

// CHECK-LABEL: @div{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x2xf32 [[0.75, -1], [1, 0.5], [-1, 1]]
func.func @div() -> tensor<3x2xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[3.0, 4.0], [5.0, -1.0], [-5.0, -2.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %1 = "tfl.pseudo_const"() {value = dense<[4.0, -2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "tfl.div"(%0, %1) {fused_activation_function = "RELU_N1_TO_1"} : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @max_pool_2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x2xf32 [[[[5, 4], [6, 6]], [[1, 4], [-5, 3]]]]
func.func @max_pool_2d() -> tensor<1x2x2x2xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %y = "tfl.max_pool_2d"(%0) {filter_height = 2 : i32, filter_width = 2 : i32, padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32, fused_activation_function = "NONE"} : (tensor<1x4x3x2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @average_pool_2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x2xf32 [[[[3.75, -1.25], [3.5, 5.5]], [[-2, -0.25], [-5, 1]]]]
func.func @average_pool_2d() -> tensor<1x2x2x2xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %y = "tfl.average_pool_2d"(%0) {filter_height = 2 : i32, filter_width = 2 : i32, padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32, fused_activation_function = "NONE"} : (tensor<1x4x3x2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @softmax{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x3xf32 [[0.5, 0.5, 0], [0, 1, 0]]
func.func @softmax() -> tensor<2x3xf32> {
  %0 = "tfl.pseudo_const"() {value = dense<[[-5.0, -5.0, 200.0], [200.0, -7.0, 200.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %y = "tfl.softmax"(%0) {beta = -1.0 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
