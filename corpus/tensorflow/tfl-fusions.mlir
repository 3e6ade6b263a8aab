// RUN: tensorcheck opt %s --tfl-optimize | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'builtin --tfl-optimize' --assume-finite --cases 6 --out %t | FileCheck %s --check-prefix=SOUND
// SOUND: 7 passed, 0 failed, 0 unsupported, 0 undetermined
// RUN: %if mutant-folder %{ %exits 1 tensorcheck verify %s --optimizer 'mutant-folder no-activation --tfl-optimize' --assume-finite --function across_an_activation --out %t %}

// CHECK-LABEL: @splat_of_the_whole_result(
// CHECK-DAG: %[[W:.*]] = "tfl.pseudo_const"{{.*}}[2.000000e+00, -4.000000e+00]{{.*}}[1.000000e+00, 6.000000e+00]
// CHECK-DAG: %[[B:.*]] = "tfl.pseudo_const"{{.*}}dense<[2.000000e+00, -2.000000e+00]>
// CHECK: %[[Y:.*]] = "tfl.conv_2d"(%arg0, %[[W]], %[[B]])
// CHECK-NEXT: return %[[Y]]
func.func @splat_of_the_whole_result(%x: tensor<1x112x112x2xf32>) -> tensor<1x112x112x2xf32> {
  %w = arith.constant dense<[[[[1.0, -2.0]]], [[[0.5, 3.0]]]]> : tensor<2x1x1x2xf32>
  %b = arith.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %m = arith.constant dense<2.0> : tensor<1x112x112x2xf32>
  %conv = "tfl.conv_2d"(%x, %w, %b) {dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32} : (tensor<1x112x112x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>) -> tensor<1x112x112x2xf32>
  %y = "tfl.mul"(%conv, %m) {fused_activation_function = "NONE"} : (tensor<1x112x112x2xf32>, tensor<1x112x112x2xf32>) -> tensor<1x112x112x2xf32>
  return %y : tensor<1x112x112x2xf32>
}

// CHECK-LABEL: @sub_div_and_relu6_into_depthwise(
// CHECK-DAG: %[[W:.*]] = "tfl.pseudo_const"{{.*}}[5.000000e-01, 1.000000e+00], [1.500000e+00, 2.000000e+00]
// CHECK-DAG: %[[B:.*]] = "tfl.pseudo_const"{{.*}}dense<-1.000000e+00>
// CHECK: %[[Y:.*]] = "tfl.depthwise_conv_2d"(%arg0, %[[W]], %[[B]]) {{.*}} = "RELU6"
// CHECK-NEXT: return %[[Y]]
func.func @sub_div_and_relu6_into_depthwise(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %w = arith.constant dense<[[[[1.0, 4.0], [3.0, 8.0]]]]> : tensor<1x1x2x2xf32>
  %none = "tfl.no_value"() {value} : () -> none
  %c = arith.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %conv = "tfl.depthwise_conv_2d"(%x, %w, %none) <{depth_multiplier = 1 : i32, dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>, none) -> tensor<1x3x3x2xf32>
  %less = tfl.sub(%conv, %c) <{fused_activation_function = "NONE"}> : (tensor<1x3x3x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %part = tfl.div(%less, %c) {fused_activation_function = "NONE"} : (tensor<1x3x3x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %y = "tfl.relu6"(%part) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @around_fully_connected(
// CHECK-DAG: %[[W:.*]] = "tfl.pseudo_const"{{.*}}[2.000000e+00, -2.000000e+00], [6.000000e+00, -4.000000e+00]
// CHECK-DAG: %[[B:.*]] = "tfl.pseudo_const"{{.*}}dense<[1.200000e+01, 1.900000e+01]>
// CHECK: %[[Y:.*]] = "tfl.fully_connected"(%arg0, %[[W]], %[[B]]) {fused_activation_function = "RELU"
// CHECK-NEXT: return %[[Y]]
func.func @around_fully_connected(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = arith.constant dense<[10.0, 20.0]> : tensor<2xf32>
  %c = arith.constant dense<[2.0, -1.0]> : tensor<2xf32>
  %in = tfl.mul(%x, %c) {fused_activation_function = "NONE"} : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %fc = "tfl.fully_connected"(%in, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<3x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %y = tfl.add(%fc, %c) {fused_activation_function = "RELU"} : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @relu_into_add(
// CHECK-NEXT: %[[Y:.*]] = "tfl.add"(%arg0, %arg1) {fused_activation_function = "RELU_N1_TO_1"}
// CHECK-NEXT: return %[[Y]]
func.func @relu_into_add(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %sum = tfl.add %a, %b {fused_activation_function = "NONE"} : tensor<4xf32>
  %y = "tfl.relu_n1_to_1"(%sum) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @across_an_activation(
// CHECK: "tfl.add"
func.func @across_an_activation(%x: tensor<3x2xf32>, %w: tensor<2x2xf32>) -> tensor<3x2xf32> {
  %c = arith.constant dense<[2.0, -1.0]> : tensor<2xf32>
  %fc = "tfl.fully_connected"(%x, %w, %c) {fused_activation_function = "RELU"} : (tensor<3x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %y = tfl.add(%fc, %c) {fused_activation_function = "NONE"} : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @constant_on_the_left(
// CHECK: "tfl.sub"
func.func @constant_on_the_left(%x: tensor<3x2xf32>, %w: tensor<2x2xf32>) -> tensor<3x2xf32> {
  %c = arith.constant dense<[2.0, -1.0]> : tensor<2xf32>
  %fc = "tfl.fully_connected"(%x, %w, %c) {fused_activation_function = "NONE"} : (tensor<3x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %y = tfl.sub(%c, %fc) {fused_activation_function = "NONE"} : (tensor<2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @splat_that_enlarges(
// CHECK: "tfl.add"
func.func @splat_that_enlarges(%x: tensor<1x2xf32>, %w: tensor<2x2xf32>) -> tensor<3x2xf32> {
  %b = arith.constant dense<[2.0, -1.0]> : tensor<2xf32>
  %c = arith.constant dense<2.0> : tensor<3x2xf32>
  %fc = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE"} : (tensor<1x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  %y = tfl.add(%fc, %c) {fused_activation_function = "NONE"} : (tensor<1x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
