// Rules read and write the spelling of LLVM 19, where most parameters are attributes.

// RUN: tensorcheck opt --split-input-file --fold-constants %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-19 %{ tensorcheck opt --split-input-file --fold-constants %s | mlir-opt-19 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin

// CHECK-LABEL: @transposes(
// CHECK: <{value = dense<[1, 2, 0]> : tensor<3xi32>}>
// CHECK: tosa.transpose %arg0, %0
// CHECK: tosa.reshape %arg1 {new_shape = array<i64: 3, 1>}
func.func @transposes(%x: tensor<2x3x4xf32>, %y: tensor<1x3xf32>) -> (tensor<3x4x2xf32>, tensor<3x1xf32>) {
  %c0 = "tosa.const"() <{value = dense<[1, 0, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = tosa.transpose %x, %c0 : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x2x4xf32>
  %c1 = "tosa.const"() <{value = dense<[0, 2, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %1 = tosa.transpose %0, %c1 : (tensor<3x2x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %c2 = "tosa.const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = tosa.transpose %y, %c2 : (tensor<1x3xf32>, tensor<2xi32>) -> tensor<3x1xf32>
  return %1, %2 : tensor<3x4x2xf32>, tensor<3x1xf32>
}

// -----

// CHECK-LABEL: @slice_of_pad(
// CHECK{LITERAL}: dense<[[2, 0]]> : tensor<1x2xi64>
// CHECK: %1 = tosa.slice %arg0 {size = array<i64: 3>, start = array<i64: 0>}
// CHECK: tosa.pad %1, %0
func.func @slice_of_pad(%x: tensor<4xf32>) -> tensor<5xf32> {
  %c0 = "tosa.const"() <{value = dense<[[3, 2]]> : tensor<1x2xi64>}> : () -> tensor<1x2xi64>
  %0 = tosa.pad %x, %c0 : (tensor<4xf32>, tensor<1x2xi64>) -> tensor<9xf32>
  %1 = tosa.slice %0 {start = array<i64: 1>, size = array<i64: 5>} : (tensor<9xf32>) -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// -----

// CHECK-LABEL: @clamps(
// CHECK: tosa.clamp %arg0 {{.*}}max_int = 9 {{.*}} min_int = 2
func.func @clamps(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.clamp %x {min_int = -300, max_int = 9, min_fp = 0.0 : f32, max_fp = 0.0 : f32} : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tosa.clamp %0 {min_int = 2, max_int = 300, min_fp = 0.0 : f32, max_fp = 0.0 : f32} : (tensor<4xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// -----

// Without a value, a pad fills with the zero point of its quantization_info.
// CHECK-LABEL: @pad_into_conv(
// CHECK: tosa.conv2d %arg0, {{.*}} pad = array<i64: 1, 0, 0, 2>
func.func @pad_into_conv(%x: tensor<1x3x3x2xi8>, %w: tensor<2x2x2x2xi8>, %b: tensor<2xi32>) -> tensor<1x3x4x2xi32> {
  %c0 = "tosa.const"() <{value = dense<[[0, 0], [1, 0], [0, 2], [0, 0]]> : tensor<4x2xi32>}> : () -> tensor<4x2xi32>
  %0 = tosa.pad %x, %c0 {quantization_info = #tosa.pad_quant<input_zp = 5>} : (tensor<1x3x3x2xi8>, tensor<4x2xi32>) -> tensor<1x4x5x2xi8>
  %1 = tosa.conv2d %0, %w, %b {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, quantization_info = #tosa.conv_quant<input_zp = 5, weight_zp = 1>} : (tensor<1x4x5x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>) -> tensor<1x3x4x2xi32>
  return %1 : tensor<1x3x4x2xi32>
}

// -----

// CHECK-LABEL: @unequal_ranks(
// CHECK: %1 = tosa.add %arg1, %0
// CHECK: return %arg0, %1
func.func @unequal_ranks(%x: tensor<2x3xi32>, %y: tensor<3xi32>) -> (tensor<2x3xi32>, tensor<1x3xi32>) {
  %c0 = "tosa.const"() <{value = dense<4> : tensor<i32>}> : () -> tensor<i32>
  %0 = tosa.mul %x, %c0 {shift = 2 : i8} : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x3xi32>
  %c1 = "tosa.const"() <{value = dense<0> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %1 = tosa.add %y, %c1 : (tensor<3xi32>, tensor<1x3xi32>) -> tensor<1x3xi32>
  return %0, %1 : tensor<2x3xi32>, tensor<1x3xi32>
}

// -----

// CHECK-LABEL: @constants(
// CHECK{LITERAL}: dense<[[11, 22, 33], [14, 25, 36]]>
// CHECK{LITERAL}: dense<[[105, 211]]>
// CHECK: dense<[4, 127]>
// CHECK: dense<[29, 28]>
// CHECK: dense<[1, 2, 1, 2]>
func.func @constants() -> (tensor<2x3xi32>, tensor<1x2xi32>, tensor<2xi8>, tensor<2xi8>, tensor<4xi32>) {
  %c0 = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %c1 = "tosa.const"() <{value = dense<[10, 20, 30]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = tosa.add %c0, %c1 : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  %c2 = "tosa.const"() <{value = dense<[[2, 3]]> : tensor<1x2xi8>}> : () -> tensor<1x2xi8>
  %c3 = "tosa.const"() <{value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
  %c4 = "tosa.const"() <{value = dense<[100, 200]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = tosa.fully_connected %c2, %c3, %c4 {quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = 0>} : (tensor<1x2xi8>, tensor<2x2xi8>, tensor<2xi32>) -> tensor<1x2xi32>
  %c5 = "tosa.const"() <{value = dense<[5, 1000]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = tosa.rescale %c5 {input_zp = 0 : i32, output_zp = 1 : i32, multiplier = array<i32: 1073741824>, shift = array<i8: 31>, scale32 = true, double_round = false, per_channel = false} : (tensor<2xi32>) -> tensor<2xi8>
  %c6 = "tosa.const"() <{value = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %3 = tosa.negate %c6 {quantization_info = #tosa.unary_quant<input_zp = 10, output_zp = 20>} : (tensor<2xi8>) -> tensor<2xi8>
  %c7 = "tosa.const"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %4 = tosa.tile %c7 {multiples = array<i64: 2>} : (tensor<2xi32>) -> tensor<4xi32>
  return %0, %1, %2, %3, %4 : tensor<2x3xi32>, tensor<1x2xi32>, tensor<2xi8>, tensor<2xi8>, tensor<4xi32>
}
