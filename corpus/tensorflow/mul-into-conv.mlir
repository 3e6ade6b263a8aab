// RUN: tensorcheck opt %s -tf-optimize | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'builtin --tf-optimize' --assume-finite --cases 6 --out %t | FileCheck %s --check-prefix=SOUND
// SOUND: 6 passed, 0 failed, 0 unsupported, 0 undetermined

// A pass that fuses whatever broadcasts against the filter is caught.
// RUN: %if mutant-folder %{ %exits 1 tensorcheck verify %s --optimizer 'mutant-folder per-channel --tf-optimize' --assume-finite --function varies_over_space --out %t %}

// CHECK-LABEL: @weights_1_to_18(
// CHECK-NEXT: %[[W:.*]] = "tf.Const"
// CHECK-SAME{LITERAL}: dense<[[[[1.000000e+00, 4.000000e+00], [3.000000e+00, 8.000000e+00], [5.000000e+00, 1.200000e+01]], [[7.000000e+00, 1.600000e+01], [9.000000e+00, 2.000000e+01], [1.100000e+01, 2.400000e+01]], [[1.300000e+01, 2.800000e+01], [1.500000e+01, 3.200000e+01], [1.700000e+01, 3.600000e+01]]]]>
// CHECK-NEXT: %[[Y:.*]] = "tf.Conv2D"(%arg0, %[[W]]) {data_format = "NHWC", dilations = [1, 2, 3, 1], explicit_paddings = [], padding = "SAME", strides = [1, 4, 5, 1], use_cudnn_on_gpu = true}
// CHECK-NEXT: return %[[Y]]
func.func @weights_1_to_18(%x: tensor<1x112x112x3xf32>) -> tensor<1x28x23x2xf32> {
  %w = arith.constant dense<[[[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], [[7.0, 8.0], [9.0, 10.0], [11.0, 12.0]], [[13.0, 14.0], [15.0, 16.0], [17.0, 18.0]]]]> : tensor<1x3x3x2xf32>
  %m = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %conv = "tf.Conv2D"(%x, %w) {T = f32, data_format = "NHWC", dilations = [1, 2, 3, 1], padding = "SAME", strides = [1, 4, 5, 1]} : (tensor<1x112x112x3xf32>, tensor<1x3x3x2xf32>) -> tensor<1x28x23x2xf32>
  %y = "tf.Mul"(%conv, %m) : (tensor<1x28x23x2xf32>, tensor<2xf32>) -> tensor<1x28x23x2xf32>
  return %y : tensor<1x28x23x2xf32>
}

// CHECK-LABEL: @through_a_bias(
// CHECK-DAG: %[[W:.*]] = "tf.Const"{{.*}}[1.000000e+00, -3.000000e+00]
// CHECK-DAG: %[[B:.*]] = "tf.Const"{{.*}}[2.000000e+00, 1.500000e+00]
// CHECK: %[[CONV:.*]] = "tf.Conv2D"(%arg0, %[[W]])
// CHECK-NEXT: %[[Y:.*]] = "tf.BiasAdd"(%[[CONV]], %[[B]])
// CHECK-NEXT: return %[[Y]]
func.func @through_a_bias(%x: tensor<?x2x2x1xf32>) -> tensor<?x2x2x2xf32> {
  %w = "tf.Const"() <{value = dense<[[[[4.0, -1.0]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %b = "tf.Const"() <{value = dense<[8.0, 0.5]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %m = "tf.Const"() <{value = dense<[[0.25, 3.0]]> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
  %conv = "tf.Conv2D"(%x, %w) <{padding = "VALID", strides = [1, 1, 1, 1]}> : (tensor<?x2x2x1xf32>, tensor<1x1x1x2xf32>) -> tensor<?x2x2x2xf32>
  %sum = "tf.BiasAdd"(%conv, %b) <{data_format = "NHWC"}> : (tensor<?x2x2x2xf32>, tensor<2xf32>) -> tensor<?x2x2x2xf32>
  %y = "tf.Mul"(%m, %sum) : (tensor<1x2xf32>, tensor<?x2x2x2xf32>) -> tensor<?x2x2x2xf32>
  return %y : tensor<?x2x2x2xf32>
}

// The multiplier broadcasts against the filter too, where it would scale the input channels.
// CHECK-LABEL: @varies_over_space(
// CHECK: "tf.Mul"
func.func @varies_over_space(%x: tensor<1x2x3x3xf32>) -> tensor<1x2x3x2xf32> {
  %w = arith.constant dense<1.5> : tensor<1x1x3x2xf32>
  %m = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %conv = "tf.Conv2D"(%x, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x2x3x3xf32>, tensor<1x1x3x2xf32>) -> tensor<1x2x3x2xf32>
  %y = "tf.Mul"(%conv, %m) : (tensor<1x2x3x2xf32>, tensor<3x2xf32>) -> tensor<1x2x3x2xf32>
  return %y : tensor<1x2x3x2xf32>
}

// CHECK-LABEL: @channels_first(
// CHECK: "tf.Mul"
func.func @channels_first(%x: tensor<1x3x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %w = arith.constant dense<1.5> : tensor<1x1x3x2xf32>
  %m = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %conv = "tf.Conv2D"(%x, %w) {data_format = "NCHW", padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x3x2x2xf32>, tensor<1x1x3x2xf32>) -> tensor<1x2x2x2xf32>
  %y = "tf.Mul"(%conv, %m) : (tensor<1x2x2x2xf32>, tensor<2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @two_users(
// CHECK: "tf.Mul"
func.func @two_users(%x: tensor<1x2x2x3xf32>) -> (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) {
  %w = arith.constant dense<1.5> : tensor<1x1x3x2xf32>
  %m = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %conv = "tf.Conv2D"(%x, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x2x2x3xf32>, tensor<1x1x3x2xf32>) -> tensor<1x2x2x2xf32>
  %y = "tf.Mul"(%conv, %m) : (tensor<1x2x2x2xf32>, tensor<2xf32>) -> tensor<1x2x2x2xf32>
  return %conv, %y : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @the_filter_would_overflow(
// CHECK: "tf.Mul"
func.func @the_filter_would_overflow(%x: tensor<1x2x2x1xf32>) -> tensor<1x2x2x2xf32> {
  %w = arith.constant dense<[[[[1.0e30, 1.0]]]]> : tensor<1x1x1x2xf32>
  %m = arith.constant dense<1.0e10> : tensor<f32>
  %conv = "tf.Conv2D"(%x, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x2x2x1xf32>, tensor<1x1x1x2xf32>) -> tensor<1x2x2x2xf32>
  %y = "tf.Mul"(%conv, %m) : (tensor<1x2x2x2xf32>, tensor<f32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}
