// Sums so long that their worst-case bounds accept anything. Each wrong form loses or misplaces as
// little as one term, and the sound form beside it only reorders them.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 0 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 0 | FileCheck %s --check-prefix=SOUND
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 7 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 7 | FileCheck %s --check-prefix=SOUND
// WRONG: {{^| }}0 passed, 13 failed, 0 unsupported, 0 undetermined
// SOUND: 13 passed, 0 failed, 0 unsupported, 0 undetermined

//--- source.mlir

func.func @splits_a_dot(%a: tensor<1x3000xbf16>, %b: tensor<3000x1xbf16>) -> tensor<1x1xbf16> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x3000xbf16>, tensor<3000x1xbf16>) -> tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @sums_in_two_stages(%x: tensor<5000xf16>) -> tensor<1xf16> {
  %y = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<5000xf16>) -> tensor<1xf16>
  return %y : tensor<1xf16>
}

func.func @sums_exponentials(%x: tensor<2048xbf16>) -> tensor<bf16> {
  %e = stablehlo.exponential %x : tensor<2048xbf16>
  %y0 = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = stablehlo.reduce(%e init: %y0) applies stablehlo.add across dimensions = [0] : (tensor<2048xbf16>, tensor<bf16>) -> tensor<bf16>
  return %y : tensor<bf16>
}

func.func @splits_a_hidden_layer(%x: tensor<1x64xbf16>, %w: tensor<64x512xbf16>, %b: tensor<512x2xbf16>) -> tensor<1x2xbf16> {
  %h = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<1x64xbf16>, tensor<64x512xbf16>) -> tensor<1x512xbf16>
  %a = stablehlo.tanh %h : tensor<1x512xbf16>
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x512xbf16>, tensor<512x2xbf16>) -> tensor<1x2xbf16>
  return %y : tensor<1x2xbf16>
}

func.func @scales_before_a_clamp(%a: tensor<1x1024xbf16>, %b: tensor<1024x1xbf16>) -> tensor<1x1xbf16> {
  %low = stablehlo.constant dense<0.0> : tensor<1x1xbf16>
  %high = stablehlo.constant dense<1.0> : tensor<1x1xbf16>
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x1024xbf16>, tensor<1024x1xbf16>) -> tensor<1x1xbf16>
  %c = stablehlo.constant dense<0.3> : tensor<1x1xbf16>
  %s = stablehlo.multiply %d, %c : tensor<1x1xbf16>
  %y = stablehlo.clamp %low, %s, %high : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @merges_a_scale_into_weights(%a: tensor<1x4096xbf16>) -> tensor<1x1xbf16> {
  %w = stablehlo.constant dense<0.7> : tensor<4096x1xbf16>
  %c = stablehlo.constant dense<0.3> : tensor<1x1xbf16>
  %d = stablehlo.dot_general %a, %w, contracting_dims = [1] x [0] : (tensor<1x4096xbf16>, tensor<4096x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.multiply %d, %c : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @mirrors_a_convolution(%x: tensor<1x3x3x128xbf16>, %w: tensor<2x3x3x128xbf16>, %b: tensor<2xbf16>) -> tensor<1x1x1x2xbf16> {
  %y = tosa.conv2d %x, %w, %b {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x128xbf16>, tensor<2x3x3x128xbf16>, tensor<2xbf16>) -> tensor<1x1x1x2xbf16>
  return %y : tensor<1x1x1x2xbf16>
}

func.func @pools_a_whole_image(%x: tensor<1x32x32x2xf16>) -> tensor<1x1x1x2xf16> {
  %axes = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %y = "tf.Mean"(%x, %axes) {keep_dims = true} : (tensor<1x32x32x2xf16>, tensor<2xi32>) -> tensor<1x1x1x2xf16>
  return %y : tensor<1x1x1x2xf16>
}

func.func @fuses_a_bias(%x: tensor<1x1024xf16>, %w: tensor<3x1024xf16>, %b: tensor<3xf16>) -> tensor<1x3xf16> {
  %zero = arith.constant dense<0.0> : tensor<3xf16>
  %d = "tfl.fully_connected"(%x, %w, %zero) {fused_activation_function = "NONE"} : (tensor<1x1024xf16>, tensor<3x1024xf16>, tensor<3xf16>) -> tensor<1x3xf16>
  %y = "tfl.add"(%d, %b) {fused_activation_function = "RELU6"} : (tensor<1x3xf16>, tensor<3xf16>) -> tensor<1x3xf16>
  return %y : tensor<1x3xf16>
}

func.func @scales_by_one(%a: tensor<1x2000xbf16>, %b: tensor<2000x1xbf16>) -> tensor<1x1xbf16> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x2000xbf16>, tensor<2000x1xbf16>) -> tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @compares_a_sum(%x: tensor<1000xf16>) -> tensor<i1> {
  %s0 = stablehlo.constant dense<0.0> : tensor<f16>
  %s = stablehlo.reduce(%x init: %s0) applies stablehlo.add across dimensions = [0] : (tensor<1000xf16>, tensor<f16>) -> tensor<f16>
  %c = stablehlo.constant dense<90.0> : tensor<f16>
  %y = stablehlo.compare GT, %s, %c : (tensor<f16>, tensor<f16>) -> tensor<i1>
  return %y : tensor<i1>
}

func.func @saturates_after_a_sum(%a: tensor<4x512xbf16>, %b: tensor<512x4xbf16>) -> tensor<4x4xbf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<4x512xbf16>, tensor<512x4xbf16>) -> tensor<4x4xbf16>
  %y = stablehlo.tanh %d : tensor<4x4xbf16>
  return %y : tensor<4x4xbf16>
}

func.func @multiplies_and_reduces(%a: tensor<1x900xbf16>, %b: tensor<900x1xbf16>) -> tensor<1xbf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x900xbf16>, tensor<900x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.reshape %d : (tensor<1x1xbf16>) -> tensor<1xbf16>
  return %y : tensor<1xbf16>
}

//--- wrong.mlir

func.func @splits_a_dot(%a: tensor<1x3000xbf16>, %b: tensor<3000x1xbf16>) -> tensor<1x1xbf16> {
  %a0 = stablehlo.slice %a [0:1, 0:1237] : (tensor<1x3000xbf16>) -> tensor<1x1237xbf16>
  %b0 = stablehlo.slice %b [0:1237, 0:1] : (tensor<3000x1xbf16>) -> tensor<1237x1xbf16>
  %a1 = stablehlo.slice %a [0:1, 1238:3000] : (tensor<1x3000xbf16>) -> tensor<1x1762xbf16>
  %b1 = stablehlo.slice %b [1238:3000, 0:1] : (tensor<3000x1xbf16>) -> tensor<1762x1xbf16>
  %p0 = stablehlo.dot_general %a0, %b0, contracting_dims = [1] x [0] : (tensor<1x1237xbf16>, tensor<1237x1xbf16>) -> tensor<1x1xbf16>
  %p1 = stablehlo.dot_general %a1, %b1, contracting_dims = [1] x [0] : (tensor<1x1762xbf16>, tensor<1762x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.add %p0, %p1 : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @sums_in_two_stages(%x: tensor<5000xf16>) -> tensor<1xf16> {
  %h = tosa.slice %x {start = array<i64: 0>, size = array<i64: 4999>} : (tensor<5000xf16>) -> tensor<4999xf16>
  %y = tosa.reduce_sum %h {axis = 0 : i32} : (tensor<4999xf16>) -> tensor<1xf16>
  return %y : tensor<1xf16>
}

func.func @sums_exponentials(%x: tensor<2048xbf16>) -> tensor<bf16> {
  %t = stablehlo.slice %x [1:2048] : (tensor<2048xbf16>) -> tensor<2047xbf16>
  %e = stablehlo.exponential %t : tensor<2047xbf16>
  %y0 = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = stablehlo.reduce(%e init: %y0) applies stablehlo.add across dimensions = [0] : (tensor<2047xbf16>, tensor<bf16>) -> tensor<bf16>
  return %y : tensor<bf16>
}

func.func @splits_a_hidden_layer(%x: tensor<1x64xbf16>, %w: tensor<64x512xbf16>, %b: tensor<512x2xbf16>) -> tensor<1x2xbf16> {
  %h = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<1x64xbf16>, tensor<64x512xbf16>) -> tensor<1x512xbf16>
  %a = stablehlo.tanh %h : tensor<1x512xbf16>
  %a0 = stablehlo.slice %a [0:1, 0:256] : (tensor<1x512xbf16>) -> tensor<1x256xbf16>
  %b0 = stablehlo.slice %b [0:256, 0:2] : (tensor<512x2xbf16>) -> tensor<256x2xbf16>
  %a1 = stablehlo.slice %a [0:1, 257:512] : (tensor<1x512xbf16>) -> tensor<1x255xbf16>
  %b1 = stablehlo.slice %b [257:512, 0:2] : (tensor<512x2xbf16>) -> tensor<255x2xbf16>
  %p0 = stablehlo.dot_general %a0, %b0, contracting_dims = [1] x [0] : (tensor<1x256xbf16>, tensor<256x2xbf16>) -> tensor<1x2xbf16>
  %p1 = stablehlo.dot_general %a1, %b1, contracting_dims = [1] x [0] : (tensor<1x255xbf16>, tensor<255x2xbf16>) -> tensor<1x2xbf16>
  %y = stablehlo.add %p0, %p1 : tensor<1x2xbf16>
  return %y : tensor<1x2xbf16>
}

func.func @scales_before_a_clamp(%a: tensor<1x1024xbf16>, %b: tensor<1024x1xbf16>) -> tensor<1x1xbf16> {
  %low = stablehlo.constant dense<0.0> : tensor<1x1xbf16>
  %high = stablehlo.constant dense<1.0> : tensor<1x1xbf16>
  %c = stablehlo.constant dense<0.33> : tensor<1x1024xbf16>
  %m = stablehlo.multiply %a, %c : tensor<1x1024xbf16>
  %s = stablehlo.dot_general %m, %b, contracting_dims = [1] x [0] : (tensor<1x1024xbf16>, tensor<1024x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.clamp %low, %s, %high : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @merges_a_scale_into_weights(%a: tensor<1x4096xbf16>) -> tensor<1x1xbf16> {
  %b = stablehlo.constant dense<0.2099> : tensor<4096x1xbf16>
  %a0 = stablehlo.slice %a [0:1, 0:2777] : (tensor<1x4096xbf16>) -> tensor<1x2777xbf16>
  %b0 = stablehlo.slice %b [0:2777, 0:1] : (tensor<4096x1xbf16>) -> tensor<2777x1xbf16>
  %a1 = stablehlo.slice %a [0:1, 2778:4096] : (tensor<1x4096xbf16>) -> tensor<1x1318xbf16>
  %b1 = stablehlo.slice %b [2778:4096, 0:1] : (tensor<4096x1xbf16>) -> tensor<1318x1xbf16>
  %p0 = stablehlo.dot_general %a0, %b0, contracting_dims = [1] x [0] : (tensor<1x2777xbf16>, tensor<2777x1xbf16>) -> tensor<1x1xbf16>
  %p1 = stablehlo.dot_general %a1, %b1, contracting_dims = [1] x [0] : (tensor<1x1318xbf16>, tensor<1318x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.add %p0, %p1 : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @mirrors_a_convolution(%x: tensor<1x3x3x128xbf16>, %w: tensor<2x3x3x128xbf16>, %b: tensor<2xbf16>) -> tensor<1x1x1x2xbf16> {
  %v = tosa.reverse %w {axis = 2 : i32} : (tensor<2x3x3x128xbf16>) -> tensor<2x3x3x128xbf16>
  %y = tosa.conv2d %x, %v, %b {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x128xbf16>, tensor<2x3x3x128xbf16>, tensor<2xbf16>) -> tensor<1x1x1x2xbf16>
  return %y : tensor<1x1x1x2xbf16>
}

func.func @pools_a_whole_image(%x: tensor<1x32x32x2xf16>) -> tensor<1x1x1x2xf16> {
  %y = "tf.AvgPool"(%x) {ksize = [1, 32, 31, 1], strides = [1, 32, 32, 1], padding = "VALID"} : (tensor<1x32x32x2xf16>) -> tensor<1x1x1x2xf16>
  return %y : tensor<1x1x1x2xf16>
}

func.func @fuses_a_bias(%x: tensor<1x1024xf16>, %w: tensor<3x1024xf16>, %b: tensor<3xf16>) -> tensor<1x3xf16> {
  %twice = "tfl.add"(%b, %b) {fused_activation_function = "NONE"} : (tensor<3xf16>, tensor<3xf16>) -> tensor<3xf16>
  %y = "tfl.fully_connected"(%x, %w, %twice) {fused_activation_function = "RELU6"} : (tensor<1x1024xf16>, tensor<3x1024xf16>, tensor<3xf16>) -> tensor<1x3xf16>
  return %y : tensor<1x3xf16>
}

func.func @scales_by_one(%a: tensor<1x2000xbf16>, %b: tensor<2000x1xbf16>) -> tensor<1x1xbf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x2000xbf16>, tensor<2000x1xbf16>) -> tensor<1x1xbf16>
  %c = stablehlo.constant dense<1.0078125> : tensor<1x1xbf16>
  %y = stablehlo.multiply %d, %c : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @compares_a_sum(%x: tensor<1000xf16>) -> tensor<i1> {
  %p = stablehlo.slice %x [0:999] : (tensor<1000xf16>) -> tensor<999xf16>
  %s0 = stablehlo.constant dense<0.0> : tensor<f16>
  %s = stablehlo.reduce(%p init: %s0) applies stablehlo.add across dimensions = [0] : (tensor<999xf16>, tensor<f16>) -> tensor<f16>
  %c = stablehlo.constant dense<90.0> : tensor<f16>
  %y = stablehlo.compare GT, %s, %c : (tensor<f16>, tensor<f16>) -> tensor<i1>
  return %y : tensor<i1>
}

func.func @saturates_after_a_sum(%a: tensor<4x512xbf16>, %b: tensor<512x4xbf16>) -> tensor<4x4xbf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<4x512xbf16>, tensor<512x4xbf16>) -> tensor<4x4xbf16>
  %low = stablehlo.constant dense<-1.0> : tensor<4x4xbf16>
  %high = stablehlo.constant dense<1.0> : tensor<4x4xbf16>
  %c = stablehlo.clamp %low, %d, %high : tensor<4x4xbf16>
  %y = stablehlo.tanh %c : tensor<4x4xbf16>
  return %y : tensor<4x4xbf16>
}

func.func @multiplies_and_reduces(%a: tensor<1x900xbf16>, %b: tensor<900x1xbf16>) -> tensor<1xbf16> {
  %r = stablehlo.reshape %b : (tensor<900x1xbf16>) -> tensor<1x900xbf16>
  %p = stablehlo.multiply %a, %r : tensor<1x900xbf16>
  %q = stablehlo.slice %p [0:1, 0:896] : (tensor<1x900xbf16>) -> tensor<1x896xbf16>
  %y0 = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = stablehlo.reduce(%q init: %y0) applies stablehlo.add across dimensions = [1] : (tensor<1x896xbf16>, tensor<bf16>) -> tensor<1xbf16>
  return %y : tensor<1xbf16>
}

//--- sound.mlir

func.func @splits_a_dot(%a: tensor<1x3000xbf16>, %b: tensor<3000x1xbf16>) -> tensor<1x1xbf16> {
  %a0 = stablehlo.slice %a [0:1, 0:1237] : (tensor<1x3000xbf16>) -> tensor<1x1237xbf16>
  %b0 = stablehlo.slice %b [0:1237, 0:1] : (tensor<3000x1xbf16>) -> tensor<1237x1xbf16>
  %a1 = stablehlo.slice %a [0:1, 1237:3000] : (tensor<1x3000xbf16>) -> tensor<1x1763xbf16>
  %b1 = stablehlo.slice %b [1237:3000, 0:1] : (tensor<3000x1xbf16>) -> tensor<1763x1xbf16>
  %p0 = stablehlo.dot_general %a0, %b0, contracting_dims = [1] x [0] : (tensor<1x1237xbf16>, tensor<1237x1xbf16>) -> tensor<1x1xbf16>
  %p1 = stablehlo.dot_general %a1, %b1, contracting_dims = [1] x [0] : (tensor<1x1763xbf16>, tensor<1763x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.add %p0, %p1 : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @sums_in_two_stages(%x: tensor<5000xf16>) -> tensor<1xf16> {
  %m = tosa.reshape %x {new_shape = array<i64: 50, 100>} : (tensor<5000xf16>) -> tensor<50x100xf16>
  %c = tosa.reduce_sum %m {axis = 0 : i32} : (tensor<50x100xf16>) -> tensor<1x100xf16>
  %r = tosa.reduce_sum %c {axis = 1 : i32} : (tensor<1x100xf16>) -> tensor<1x1xf16>
  %y = tosa.reshape %r {new_shape = array<i64: 1>} : (tensor<1x1xf16>) -> tensor<1xf16>
  return %y : tensor<1xf16>
}

func.func @sums_exponentials(%x: tensor<2048xbf16>) -> tensor<bf16> {
  %r = stablehlo.reverse %x, dims = [0] : tensor<2048xbf16>
  %e = stablehlo.exponential %r : tensor<2048xbf16>
  %y0 = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = stablehlo.reduce(%e init: %y0) applies stablehlo.add across dimensions = [0] : (tensor<2048xbf16>, tensor<bf16>) -> tensor<bf16>
  return %y : tensor<bf16>
}

func.func @splits_a_hidden_layer(%x: tensor<1x64xbf16>, %w: tensor<64x512xbf16>, %b: tensor<512x2xbf16>) -> tensor<1x2xbf16> {
  %h = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<1x64xbf16>, tensor<64x512xbf16>) -> tensor<1x512xbf16>
  %a = stablehlo.tanh %h : tensor<1x512xbf16>
  %a0 = stablehlo.slice %a [0:1, 0:256] : (tensor<1x512xbf16>) -> tensor<1x256xbf16>
  %b0 = stablehlo.slice %b [0:256, 0:2] : (tensor<512x2xbf16>) -> tensor<256x2xbf16>
  %a1 = stablehlo.slice %a [0:1, 256:512] : (tensor<1x512xbf16>) -> tensor<1x256xbf16>
  %b1 = stablehlo.slice %b [256:512, 0:2] : (tensor<512x2xbf16>) -> tensor<256x2xbf16>
  %p0 = stablehlo.dot_general %a0, %b0, contracting_dims = [1] x [0] : (tensor<1x256xbf16>, tensor<256x2xbf16>) -> tensor<1x2xbf16>
  %p1 = stablehlo.dot_general %a1, %b1, contracting_dims = [1] x [0] : (tensor<1x256xbf16>, tensor<256x2xbf16>) -> tensor<1x2xbf16>
  %y = stablehlo.add %p0, %p1 : tensor<1x2xbf16>
  return %y : tensor<1x2xbf16>
}

func.func @scales_before_a_clamp(%a: tensor<1x1024xbf16>, %b: tensor<1024x1xbf16>) -> tensor<1x1xbf16> {
  %low = stablehlo.constant dense<0.0> : tensor<1x1xbf16>
  %high = stablehlo.constant dense<1.0> : tensor<1x1xbf16>
  %c = stablehlo.constant dense<0.3> : tensor<1x1024xbf16>
  %m = stablehlo.multiply %a, %c : tensor<1x1024xbf16>
  %s = stablehlo.dot_general %m, %b, contracting_dims = [1] x [0] : (tensor<1x1024xbf16>, tensor<1024x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.clamp %low, %s, %high : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @merges_a_scale_into_weights(%a: tensor<1x4096xbf16>) -> tensor<1x1xbf16> {
  %b = stablehlo.constant dense<0.2099> : tensor<4096x1xbf16>
  %a0 = stablehlo.slice %a [0:1, 0:2777] : (tensor<1x4096xbf16>) -> tensor<1x2777xbf16>
  %b0 = stablehlo.slice %b [0:2777, 0:1] : (tensor<4096x1xbf16>) -> tensor<2777x1xbf16>
  %a1 = stablehlo.slice %a [0:1, 2777:4096] : (tensor<1x4096xbf16>) -> tensor<1x1319xbf16>
  %b1 = stablehlo.slice %b [2777:4096, 0:1] : (tensor<4096x1xbf16>) -> tensor<1319x1xbf16>
  %p0 = stablehlo.dot_general %a0, %b0, contracting_dims = [1] x [0] : (tensor<1x2777xbf16>, tensor<2777x1xbf16>) -> tensor<1x1xbf16>
  %p1 = stablehlo.dot_general %a1, %b1, contracting_dims = [1] x [0] : (tensor<1x1319xbf16>, tensor<1319x1xbf16>) -> tensor<1x1xbf16>
  %y = stablehlo.add %p0, %p1 : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @mirrors_a_convolution(%x: tensor<1x3x3x128xbf16>, %w: tensor<2x3x3x128xbf16>, %b: tensor<2xbf16>) -> tensor<1x1x1x2xbf16> {
  %u = tosa.reverse %x {axis = 2 : i32} : (tensor<1x3x3x128xbf16>) -> tensor<1x3x3x128xbf16>
  %v = tosa.reverse %w {axis = 2 : i32} : (tensor<2x3x3x128xbf16>) -> tensor<2x3x3x128xbf16>
  %y = tosa.conv2d %u, %v, %b {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x128xbf16>, tensor<2x3x3x128xbf16>, tensor<2xbf16>) -> tensor<1x1x1x2xbf16>
  return %y : tensor<1x1x1x2xbf16>
}

func.func @pools_a_whole_image(%x: tensor<1x32x32x2xf16>) -> tensor<1x1x1x2xf16> {
  %y = "tf.AvgPool"(%x) {ksize = [1, 32, 32, 1], strides = [1, 32, 32, 1], padding = "VALID"} : (tensor<1x32x32x2xf16>) -> tensor<1x1x1x2xf16>
  return %y : tensor<1x1x1x2xf16>
}

func.func @fuses_a_bias(%x: tensor<1x1024xf16>, %w: tensor<3x1024xf16>, %b: tensor<3xf16>) -> tensor<1x3xf16> {
  %y = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "RELU6"} : (tensor<1x1024xf16>, tensor<3x1024xf16>, tensor<3xf16>) -> tensor<1x3xf16>
  return %y : tensor<1x3xf16>
}

func.func @scales_by_one(%a: tensor<1x2000xbf16>, %b: tensor<2000x1xbf16>) -> tensor<1x1xbf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x2000xbf16>, tensor<2000x1xbf16>) -> tensor<1x1xbf16>
  %c = stablehlo.constant dense<1.0> : tensor<1x1xbf16>
  %y = stablehlo.multiply %d, %c : tensor<1x1xbf16>
  return %y : tensor<1x1xbf16>
}

func.func @compares_a_sum(%x: tensor<1000xf16>) -> tensor<i1> {
  %p = stablehlo.reverse %x, dims = [0] : tensor<1000xf16>
  %s0 = stablehlo.constant dense<0.0> : tensor<f16>
  %s = stablehlo.reduce(%p init: %s0) applies stablehlo.add across dimensions = [0] : (tensor<1000xf16>, tensor<f16>) -> tensor<f16>
  %c = stablehlo.constant dense<90.0> : tensor<f16>
  %y = stablehlo.compare GT, %s, %c : (tensor<f16>, tensor<f16>) -> tensor<i1>
  return %y : tensor<i1>
}

func.func @saturates_after_a_sum(%a: tensor<4x512xbf16>, %b: tensor<512x4xbf16>) -> tensor<4x4xbf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<4x512xbf16>, tensor<512x4xbf16>) -> tensor<4x4xbf16>
  %low = stablehlo.constant dense<-9.0> : tensor<4x4xbf16>
  %high = stablehlo.constant dense<9.0> : tensor<4x4xbf16>
  %c = stablehlo.clamp %low, %d, %high : tensor<4x4xbf16>
  %y = stablehlo.tanh %c : tensor<4x4xbf16>
  return %y : tensor<4x4xbf16>
}

func.func @multiplies_and_reduces(%a: tensor<1x900xbf16>, %b: tensor<900x1xbf16>) -> tensor<1xbf16> {
  %r = stablehlo.reshape %b : (tensor<900x1xbf16>) -> tensor<1x900xbf16>
  %p = stablehlo.multiply %a, %r : tensor<1x900xbf16>
  %y0 = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = stablehlo.reduce(%p init: %y0) applies stablehlo.add across dimensions = [1] : (tensor<1x900xbf16>, tensor<bf16>) -> tensor<1xbf16>
  return %y : tensor<1xbf16>
}
