// Known answers for the tf operators, computed from their definitions and not by tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck run %s --backend eigen --check > %t.log
// RUN: tensorcheck run %s --backend onednn --check > %t.log
// RUN: tensorcheck opt %s --fold-constants -o %t.mlir
// RUN: tensorcheck run %t.mlir | FileCheck %s
// RUN: FileCheck %s --check-prefix=FOLDED --implicit-check-not='"tf.{{.*}}"(%%' < %t.mlir
// FOLDED-LABEL: @batch_norm_training
// FOLDED: "tf.FusedBatchNormV3"

// CHECK-LABEL: @conv2d_same{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x3x2xf32 [[[[-12, -12], [3, 30], [-46, -23]], [[22, -6], [49, 17], [10, 60]]]]
func.func @conv2d_same() -> tensor<1x2x3x2xf32> {
  %0 = "tf.Const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[[[[-3.0, -6.0], [5.0, -3.0]], [[0.0, -2.0], [-4.0, 6.0]]], [[[0.0, -4.0], [6.0, 6.0]], [[-5.0, -4.0], [3.0, 3.0]]], [[[1.0, -4.0], [-4.0, -6.0]], [[-6.0, -3.0], [6.0, -3.0]]]]> : tensor<3x2x2x2xf32>} : () -> tensor<3x2x2x2xf32>
  %y = "tf.Conv2D"(%0, %1) {dilations = [1, 1, 2, 1], padding = "SAME", strides = [1, 2, 1, 1]} : (tensor<1x4x3x2xf32>, tensor<3x2x2x2xf32>) -> tensor<1x2x3x2xf32>
  return %y : tensor<1x2x3x2xf32>
}

// CHECK-LABEL: @conv2d_nchw_explicit_grouped{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x3x2xf32 [[[[-4, 4], [29, 4], [23, -2]], [[-42, -9], [15, -12], [-1, 0]]]]
func.func @conv2d_nchw_explicit_grouped() -> tensor<1x2x3x2xf32> {
  %0 = "tf.Const"() {value = dense<[[[[-4.0, -4.0, -2.0], [-1.0, -3.0, 2.0], [4.0, 4.0, -3.0]], [[-4.0, 5.0, -3.0], [0.0, -2.0, -6.0], [-1.0, 0.0, -4.0]]]]> : tensor<1x2x3x3xf32>} : () -> tensor<1x2x3x3xf32>
  %1 = "tf.Const"() {value = dense<[[[[-4.0, -2.0]], [[-5.0, -1.0]]], [[[-2.0, 3.0]], [[3.0, -6.0]]]]> : tensor<2x2x1x2xf32>} : () -> tensor<2x2x1x2xf32>
  %y = "tf.Conv2D"(%0, %1) {data_format = "NCHW", explicit_paddings = [0, 0, 0, 0, 1, 0, 0, 2], padding = "EXPLICIT", strides = [1, 1, 1, 2]} : (tensor<1x2x3x3xf32>, tensor<2x2x1x2xf32>) -> tensor<1x2x3x2xf32>
  return %y : tensor<1x2x3x2xf32>
}

// CHECK-LABEL: @depthwise{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x4xf32 [[[[14, -26, -40, -6], [4, -15, -33, 42]], [[16, -2, 80, -24], [49, 45, -71, 6]]]]
func.func @depthwise() -> tensor<1x2x2x4xf32> {
  %0 = "tf.Const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[[[[-3.0, -6.0], [5.0, -3.0]], [[0.0, -2.0], [-4.0, 6.0]]], [[[0.0, -4.0], [6.0, 6.0]], [[-5.0, -4.0], [3.0, 3.0]]], [[[1.0, -4.0], [-4.0, -6.0]], [[-6.0, -3.0], [6.0, -3.0]]]]> : tensor<3x2x2x2xf32>} : () -> tensor<3x2x2x2xf32>
  %y = "tf.DepthwiseConv2dNative"(%0, %1) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x4x3x2xf32>, tensor<3x2x2x2xf32>) -> tensor<1x2x2x4xf32>
  return %y : tensor<1x2x2x4xf32>
}

// CHECK-LABEL: @bias_add_nchw{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x3x3xf32 [[[[6, 6, 8], [9, 7, 12], [14, 14, 7]], [[-24, -15, -23], [-20, -22, -26], [-21, -20, -24]]]]
func.func @bias_add_nchw() -> tensor<1x2x3x3xf32> {
  %0 = "tf.Const"() {value = dense<[[[[-4.0, -4.0, -2.0], [-1.0, -3.0, 2.0], [4.0, 4.0, -3.0]], [[-4.0, 5.0, -3.0], [0.0, -2.0, -6.0], [-1.0, 0.0, -4.0]]]]> : tensor<1x2x3x3xf32>} : () -> tensor<1x2x3x3xf32>
  %1 = "tf.Const"() {value = dense<[10.0, -20.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "tf.BiasAdd"(%0, %1) {data_format = "NCHW"} : (tensor<1x2x3x3xf32>, tensor<2xf32>) -> tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}

// CHECK-LABEL: @sub{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x2xf32 [[7, -24], [5, -19], [15, -18]]
func.func @sub() -> tensor<3x2xf32> {
  %0 = "tf.Const"() {value = dense<[10.0, -20.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = "tf.Const"() {value = dense<[[3.0, 4.0], [5.0, -1.0], [-5.0, -2.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %y = "tf.Sub"(%0, %1) : (tensor<2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @relu6{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [0, 2.5, 6, 6]
func.func @relu6() -> tensor<4xf32> {
  %0 = "tf.Const"() {value = dense<[-3.0, 2.5, 6.0, 7.0]> : tensor<4xf32>} : () -> tensor<4xf32>
  %y = "tf.Relu6"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @matmul{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x4xf32 [[-18, 30, -17, -32], [-4, 29, -7, -6]]
func.func @matmul() -> tensor<2x4xf32> {
  %0 = "tf.Const"() {value = dense<[[3.0, 4.0], [5.0, -1.0], [-5.0, -2.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %1 = "tf.Const"() {value = dense<[[-1.0, -2.0, 1.0], [5.0, -1.0, -4.0], [1.0, 1.0, 5.0], [-4.0, -6.0, -2.0]]> : tensor<4x3xf32>} : () -> tensor<4x3xf32>
  %y = "tf.MatMul"(%0, %1) {transpose_a = true, transpose_b = true} : (tensor<3x2xf32>, tensor<4x3xf32>) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @max_pool{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x2xf32 [[[[5, 4], [6, 6]], [[1, 4], [-5, 3]]]]
func.func @max_pool() -> tensor<1x2x2x2xf32> {
  %0 = "tf.Const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %y = "tf.MaxPool"(%0) {ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<1x4x3x2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @avg_pool_skips_padding{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x2xf32 [[[[3.75, -1.25], [3.5, 5.5]], [[-2, -0.25], [-5, 1]]]]
func.func @avg_pool_skips_padding() -> tensor<1x2x2x2xf32> {
  %0 = "tf.Const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %y = "tf.AvgPool"(%0) {ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<1x4x3x2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @batch_norm{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x4x3x2xf32 [[[[2.25, 0.5], [4.25, -0.25], [5.25, -4.75]], [[4.25, -4], [1.25, 3.5], [0.25, -5.5]], [[-3.75, -4], [-6.75, 2], [-5.75, -0.25]], [[0.25, 1.25], [-0.75, -2.5], [-5.75, -3.25]]]]
func.func @batch_norm() -> tensor<1x4x3x2xf32> {
  %0 = "tf.Const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[2.0, -3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = "tf.Const"() {value = dense<[0.25, 0.5]> : tensor<2xf32>} : () -> tensor<2xf32>
  %3 = "tf.Const"() {value = dense<[1.0, -2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %4 = "tf.Const"() {value = dense<[3.0, 15.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y:6 = "tf.FusedBatchNormV3"(%0, %1, %2, %3, %4) {epsilon = 1.0 : f32, is_training = false} : (tensor<1x4x3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<1x4x3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
  return %y#0 : tensor<1x4x3x2xf32>
}

// CHECK-LABEL: @batch_norm_training{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x1x2x2xf32 [[[[-0.75, 2], [1.25, -1]]]]
func.func @batch_norm_training() -> tensor<1x1x2x2xf32> {
  %0 = "tf.Const"() {value = dense<[[[[1.0, 10.0], [3.0, 12.0]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %1 = "tf.Const"() {value = dense<[2.0, -3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = "tf.Const"() {value = dense<[0.25, 0.5]> : tensor<2xf32>} : () -> tensor<2xf32>
  %3 = "tf.Const"() {value = dense<[0.0, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %4 = "tf.Const"() {value = dense<[0.0, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y:6 = "tf.FusedBatchNormV3"(%0, %1, %2, %3, %4) {epsilon = 3.0 : f32, is_training = true} : (tensor<1x1x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<1x1x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
  return %y#0 : tensor<1x1x2x2xf32>
}

// CHECK-LABEL: @mean{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x3xf32 [[1.125, -1, 1.25]]
func.func @mean() -> tensor<1x3xf32> {
  %0 = "tf.Const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[1, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y = "tf.Mean"(%0, %1) {keep_dims = false} : (tensor<1x4x3x2xf32>, tensor<2xi32>) -> tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// CHECK-LABEL: @pad{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4x4xf32 [[0, 0, 0, 0], [3, 4, 0, 0], [5, -1, 0, 0], [-5, -2, 0, 0]]
func.func @pad() -> tensor<4x4xf32> {
  %0 = "tf.Const"() {value = dense<[[3.0, 4.0], [5.0, -1.0], [-5.0, -2.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %1 = "tf.Const"() {value = dense<[[1, 0], [0, 2]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %y = "tf.Pad"(%0, %1) : (tensor<3x2xf32>, tensor<2x2xi32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @reshape{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x3xf32 [[3, 4, 5], [-1, -5, -2]]
func.func @reshape() -> tensor<2x3xf32> {
  %0 = "tf.Const"() {value = dense<[[3.0, 4.0], [5.0, -1.0], [-5.0, -2.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %1 = "tf.Const"() {value = dense<[2, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y = "tf.Reshape"(%0, %1) : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @transpose{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x4x3xf32 [[[[3, 5, 6], [5, 2, 1], [-3, -6, -5], [1, 0, -5]], [[-2, -1, 5], [4, -6, 6], [4, -4, -1], [-3, 2, 3]]]]
func.func @transpose() -> tensor<1x2x4x3xf32> {
  %0 = "tf.Const"() {value = dense<[[[[3.0, -2.0], [5.0, -1.0], [6.0, 5.0]], [[5.0, 4.0], [2.0, -6.0], [1.0, 6.0]], [[-3.0, 4.0], [-6.0, -4.0], [-5.0, -1.0]], [[1.0, -3.0], [0.0, 2.0], [-5.0, 3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[0, 3, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %y = "tf.Transpose"(%0, %1) : (tensor<1x4x3x2xf32>, tensor<4xi32>) -> tensor<1x2x4x3xf32>
  return %y : tensor<1x2x4x3xf32>
}

// CHECK-LABEL: @space_to_depth{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x1x2x8xf32 [[[[-6, 5, -1, 0, -1, 0, 3, -6], [-6, 2, 6, 0, 1, -6, 5, -4]]]]
func.func @space_to_depth() -> tensor<1x1x2x8xf32> {
  %0 = "tf.Const"() {value = dense<[[[[-6.0, 5.0], [-1.0, 0.0], [-6.0, 2.0], [6.0, 0.0]], [[-1.0, 0.0], [3.0, -6.0], [1.0, -6.0], [5.0, -4.0]]]]> : tensor<1x2x4x2xf32>} : () -> tensor<1x2x4x2xf32>
  %y = "tf.SpaceToDepth"(%0) {block_size = 2} : (tensor<1x2x4x2xf32>) -> tensor<1x1x2x8xf32>
  return %y : tensor<1x1x2x8xf32>
}

// CHECK-LABEL: @softmax{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x3xf32 [[0.5, 0.5, 0], [0, 1, 0]]
func.func @softmax() -> tensor<2x3xf32> {
  %0 = "tf.Const"() {value = dense<[[5.0, 5.0, -200.0], [-200.0, 7.0, -200.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %y = "tf.Softmax"(%0) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
