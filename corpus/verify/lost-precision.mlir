// Each wrong form allows far more than its source does. The sound one reorders, widens, or narrows
// what IEEE 754 rounds alike either way.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 0 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 0 | FileCheck %s --check-prefix=SOUND
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 7 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 7 | FileCheck %s --check-prefix=SOUND
// WRONG: {{^| }}0 passed, 16 failed, 0 unsupported, 0 undetermined
// SOUND: 16 passed, 0 failed, 0 unsupported, 0 undetermined

// A pass that is meant to narrow says to what, and is then held to that.
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --function accumulates_a_sum | FileCheck %s
// CHECK: precision is lost
// CHECK: 'stablehlo.reduce' keeps only 8 bits
// CHECK: --narrows-to bf16 allows it
// RUN: tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --function accumulates_a_sum --narrows-to bf16
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --function accumulates_a_sum --narrows-to f16
// RUN: tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --function takes_an_exponential --narrows-to f16
// RUN: tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --function rounds_the_operands_of_a_long_dot --narrows-to bf16
// RUN: tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --function keeps_f64 --narrows-to f32
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --function rescales_in_one_rounding --narrows-to bf16

//--- source.mlir

func.func @takes_an_exponential(%x: tensor<6xf16>) -> tensor<6xf32> {
  %w = tosa.cast %x : (tensor<6xf16>) -> tensor<6xf32>
  %y = tosa.exp %w : (tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @keeps_f64(%x: tensor<6xf64>) -> tensor<6xf64> {
  %y = stablehlo.tanh %x : tensor<6xf64>
  return %y : tensor<6xf64>
}

func.func @rounds_once(%a: tensor<6xbf16>, %b: tensor<6xbf16>, %c: tensor<6xbf16>) -> (tensor<6xbf16>, tensor<6xbf16>) {
  %u = stablehlo.convert %a : (tensor<6xbf16>) -> tensor<6xf32>
  %v = stablehlo.convert %b : (tensor<6xbf16>) -> tensor<6xf32>
  %w = stablehlo.convert %c : (tensor<6xbf16>) -> tensor<6xf32>
  %p = stablehlo.multiply %u, %v : tensor<6xf32>
  %s = stablehlo.add %p, %w : tensor<6xf32>
  %y = stablehlo.convert %s : (tensor<6xf32>) -> tensor<6xbf16>
  %z = stablehlo.convert %p : (tensor<6xf32>) -> tensor<6xbf16>
  return %y, %z : tensor<6xbf16>, tensor<6xbf16>
}

func.func @accumulates_a_sum(%x: tensor<300xbf16>) -> tensor<bf16> {
  %w = stablehlo.convert %x : (tensor<300xbf16>) -> tensor<300xf32>
  %s0 = stablehlo.constant dense<0.0> : tensor<f32>
  %s = stablehlo.reduce(%w init: %s0) applies stablehlo.add across dimensions = [0] : (tensor<300xf32>, tensor<f32>) -> tensor<f32>
  %y = stablehlo.convert %s : (tensor<f32>) -> tensor<bf16>
  return %y : tensor<bf16>
}

func.func @accumulates_past_any_bound(%a: tensor<1x9000xf16>, %b: tensor<9000x1xf16>) -> tensor<1x1xf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x9000xf16>, tensor<9000x1xf16>) -> tensor<1x1xf32>
  %y = stablehlo.convert %d : (tensor<1x1xf32>) -> tensor<1x1xf16>
  return %y : tensor<1x1xf16>
}

func.func @accumulates_a_pool(%x: tensor<1x8x8x1xf16>) -> tensor<1x1x1x1xf16> {
  %y = tosa.avg_pool2d %x {acc_type = f32, kernel = array<i64: 8, 8>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x8x8x1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

func.func @accumulates_a_short_convolution(%x: tensor<1x3x3x2xf16>, %w: tensor<2x3x3x2xf16>, %b: tensor<2xf16>) -> tensor<1x1x1x2xf16> {
  %c = tosa.conv2d %x, %w, %b {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf16>, tensor<2x3x3x2xf16>, tensor<2xf16>) -> tensor<1x1x1x2xf16>
  %y = tosa.tanh %c : (tensor<1x1x1x2xf16>) -> tensor<1x1x1x2xf16>
  return %y : tensor<1x1x1x2xf16>
}

func.func @fuses_a_narrow_bias(%x: tensor<1x1x1x96xf16>, %w: tensor<1x1x1x96xf16>, %b: tensor<1xf16>) -> tensor<1x1x1x1xf16> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf16>}> : () -> tensor<1xf16>
  %c = tosa.conv2d %x, %w, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x96xf16>, tensor<1x1x1x96xf16>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
  %a = tosa.reshape %b {new_shape = array<i64: 1, 1, 1, 1>} : (tensor<1xf16>) -> tensor<1x1x1x1xf16>
  %y = tosa.add %c, %a : (tensor<1x1x1x1xf16>, tensor<1x1x1x1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

func.func @picks_an_algorithm(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @changes_an_algorithm(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false> : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @asks_for_all_bits(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], precision = [HIGHEST, HIGHEST] : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @rounds_the_operands_of_a_long_dot(%a: tensor<2x8192xf32>, %b: tensor<8192x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x8192xf32>, tensor<8192x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @rescales_exactly(%x: tensor<2xi32>) -> tensor<2xi8> {
  %m = "tosa.const"() <{values = dense<1300000001> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<44> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zi = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zo = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %zi, %zo {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

func.func @rescales_in_one_rounding(%x: tensor<2xi32>) -> tensor<2xi8> {
  %m = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<47> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zi = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zo = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %zi, %zo {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

func.func @cancels(%x: tensor<6xf32>) -> tensor<6xf32> {
  %y = "tf.Relu"(%x) : (tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @widens_a_sum_of_tfl(%a: tensor<6xf16>, %b: tensor<6xf16>) -> tensor<6xf32> {
  %u = "tfl.dequantize"(%a) : (tensor<6xf16>) -> tensor<6xf32>
  %v = "tfl.dequantize"(%b) : (tensor<6xf16>) -> tensor<6xf32>
  %y = "tfl.mul"(%u, %v) {fused_activation_function = "NONE"} : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

//--- wrong.mlir

func.func @takes_an_exponential(%x: tensor<6xf16>) -> tensor<6xf32> {
  %e = tosa.exp %x : (tensor<6xf16>) -> tensor<6xf16>
  %y = tosa.cast %e : (tensor<6xf16>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @keeps_f64(%x: tensor<6xf64>) -> tensor<6xf64> {
  %n = stablehlo.convert %x : (tensor<6xf64>) -> tensor<6xf32>
  %t = stablehlo.tanh %n : tensor<6xf32>
  %y = stablehlo.convert %t : (tensor<6xf32>) -> tensor<6xf64>
  return %y : tensor<6xf64>
}

func.func @rounds_once(%a: tensor<6xbf16>, %b: tensor<6xbf16>, %c: tensor<6xbf16>) -> (tensor<6xbf16>, tensor<6xbf16>) {
  %u = stablehlo.convert %a : (tensor<6xbf16>) -> tensor<6xf32>
  %v = stablehlo.convert %b : (tensor<6xbf16>) -> tensor<6xf32>
  %w = stablehlo.convert %c : (tensor<6xbf16>) -> tensor<6xf32>
  %z = stablehlo.multiply %a, %b : tensor<6xbf16>
  %y = stablehlo.add %z, %c : tensor<6xbf16>
  return %y, %z : tensor<6xbf16>, tensor<6xbf16>
}

func.func @accumulates_a_sum(%x: tensor<300xbf16>) -> tensor<bf16> {
  %y0 = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = stablehlo.reduce(%x init: %y0) applies stablehlo.add across dimensions = [0] : (tensor<300xbf16>, tensor<bf16>) -> tensor<bf16>
  return %y : tensor<bf16>
}

func.func @accumulates_past_any_bound(%a: tensor<1x9000xf16>, %b: tensor<9000x1xf16>) -> tensor<1x1xf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x9000xf16>, tensor<9000x1xf16>) -> tensor<1x1xf16>
  %y = stablehlo.convert %d : (tensor<1x1xf16>) -> tensor<1x1xf16>
  return %y : tensor<1x1xf16>
}

func.func @accumulates_a_pool(%x: tensor<1x8x8x1xf16>) -> tensor<1x1x1x1xf16> {
  %y = tosa.avg_pool2d %x {acc_type = f16, kernel = array<i64: 8, 8>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x8x8x1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

func.func @accumulates_a_short_convolution(%x: tensor<1x3x3x2xf16>, %w: tensor<2x3x3x2xf16>, %b: tensor<2xf16>) -> tensor<1x1x1x2xf16> {
  %c = tosa.conv2d %x, %w, %b {acc_type = f16, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf16>, tensor<2x3x3x2xf16>, tensor<2xf16>) -> tensor<1x1x1x2xf16>
  %y = tosa.tanh %c : (tensor<1x1x1x2xf16>) -> tensor<1x1x1x2xf16>
  return %y : tensor<1x1x1x2xf16>
}

func.func @fuses_a_narrow_bias(%x: tensor<1x1x1x96xf16>, %w: tensor<1x1x1x96xf16>, %b: tensor<1xf16>) -> tensor<1x1x1x1xf16> {
  %y = tosa.conv2d %x, %w, %b {acc_type = f16, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x96xf16>, tensor<1x1x1x96xf16>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

func.func @picks_an_algorithm(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @changes_an_algorithm(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @asks_for_all_bits(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @rounds_the_operands_of_a_long_dot(%a: tensor<2x8192xf32>, %b: tensor<8192x2xf32>) -> tensor<2x2xf32> {
  %h = stablehlo.convert %a : (tensor<2x8192xf32>) -> tensor<2x8192xbf16>
  %r = stablehlo.convert %h : (tensor<2x8192xbf16>) -> tensor<2x8192xf32>
  %y = stablehlo.dot_general %r, %b, contracting_dims = [1] x [0] : (tensor<2x8192xf32>, tensor<8192x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @rescales_exactly(%x: tensor<2xi32>) -> tensor<2xi8> {
  %m = "tosa.const"() <{values = dense<1300000001> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<44> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zi = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zo = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %zi, %zo {scale32 = true, rounding_mode = INEXACT_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

func.func @rescales_in_one_rounding(%x: tensor<2xi32>) -> tensor<2xi8> {
  %m = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<47> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zi = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zo = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %zi, %zo {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

func.func @cancels(%x: tensor<6xf32>) -> tensor<6xf32> {
  %c = "tf.Const"() {value = dense<1.0e6> : tensor<6xf32>} : () -> tensor<6xf32>
  %s = "tf.AddV2"(%x, %c) : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  %d = "tf.Sub"(%s, %c) : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  %y = "tf.Relu"(%d) : (tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @widens_a_sum_of_tfl(%a: tensor<6xf16>, %b: tensor<6xf16>) -> tensor<6xf32> {
  %p = "tfl.mul"(%a, %b) {fused_activation_function = "NONE"} : (tensor<6xf16>, tensor<6xf16>) -> tensor<6xf16>
  %y = "tfl.dequantize"(%p) : (tensor<6xf16>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

//--- sound.mlir

func.func @takes_an_exponential(%x: tensor<6xf16>) -> tensor<6xf32> {
  %w = tosa.cast %x : (tensor<6xf16>) -> tensor<6xf64>
  %e = tosa.exp %w : (tensor<6xf64>) -> tensor<6xf64>
  %y = tosa.cast %e : (tensor<6xf64>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @keeps_f64(%x: tensor<6xf64>) -> tensor<6xf64> {
  %n = stablehlo.negate %x : tensor<6xf64>
  %t = stablehlo.tanh %n : tensor<6xf64>
  %y = stablehlo.negate %t : tensor<6xf64>
  return %y : tensor<6xf64>
}

func.func @rounds_once(%a: tensor<6xbf16>, %b: tensor<6xbf16>, %c: tensor<6xbf16>) -> (tensor<6xbf16>, tensor<6xbf16>) {
  %u = stablehlo.convert %a : (tensor<6xbf16>) -> tensor<6xf32>
  %v = stablehlo.convert %b : (tensor<6xbf16>) -> tensor<6xf32>
  %w = stablehlo.convert %c : (tensor<6xbf16>) -> tensor<6xf32>
  %p = stablehlo.multiply %u, %v : tensor<6xf32>
  %s = stablehlo.add %w, %p : tensor<6xf32>
  %y = stablehlo.convert %s : (tensor<6xf32>) -> tensor<6xbf16>
  %z = stablehlo.multiply %a, %b : tensor<6xbf16>
  return %y, %z : tensor<6xbf16>, tensor<6xbf16>
}

func.func @accumulates_a_sum(%x: tensor<300xbf16>) -> tensor<bf16> {
  %w = stablehlo.convert %x : (tensor<300xbf16>) -> tensor<300xf64>
  %s0 = stablehlo.constant dense<0.0> : tensor<f64>
  %s = stablehlo.reduce(%w init: %s0) applies stablehlo.add across dimensions = [0] : (tensor<300xf64>, tensor<f64>) -> tensor<f64>
  %y = stablehlo.convert %s : (tensor<f64>) -> tensor<bf16>
  return %y : tensor<bf16>
}

func.func @accumulates_past_any_bound(%a: tensor<1x9000xf16>, %b: tensor<9000x1xf16>) -> tensor<1x1xf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<1x9000xf16>, tensor<9000x1xf16>) -> tensor<1x1xf64>
  %y = stablehlo.convert %d : (tensor<1x1xf64>) -> tensor<1x1xf16>
  return %y : tensor<1x1xf16>
}

func.func @accumulates_a_pool(%x: tensor<1x8x8x1xf16>) -> tensor<1x1x1x1xf16> {
  %r = tosa.reverse %x {axis = 1 : i32} : (tensor<1x8x8x1xf16>) -> tensor<1x8x8x1xf16>
  %y = tosa.avg_pool2d %r {acc_type = f32, kernel = array<i64: 8, 8>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x8x8x1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

func.func @accumulates_a_short_convolution(%x: tensor<1x3x3x2xf16>, %w: tensor<2x3x3x2xf16>, %b: tensor<2xf16>) -> tensor<1x1x1x2xf16> {
  %p = tosa.cast %x : (tensor<1x3x3x2xf16>) -> tensor<1x3x3x2xf32>
  %q = tosa.cast %w : (tensor<2x3x3x2xf16>) -> tensor<2x3x3x2xf32>
  %r = tosa.cast %b : (tensor<2xf16>) -> tensor<2xf32>
  %d = tosa.conv2d %p, %q, %r {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<2x3x3x2xf32>, tensor<2xf32>) -> tensor<1x1x1x2xf32>
  %c = tosa.cast %d : (tensor<1x1x1x2xf32>) -> tensor<1x1x1x2xf16>
  %y = tosa.tanh %c : (tensor<1x1x1x2xf16>) -> tensor<1x1x1x2xf16>
  return %y : tensor<1x1x1x2xf16>
}

func.func @fuses_a_narrow_bias(%x: tensor<1x1x1x96xf16>, %w: tensor<1x1x1x96xf16>, %b: tensor<1xf16>) -> tensor<1x1x1x1xf16> {
  %y = tosa.conv2d %x, %w, %b {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x96xf16>, tensor<1x1x1x96xf16>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

func.func @picks_an_algorithm(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 6, allow_imprecise_accumulation = false> : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @changes_an_algorithm(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = f32, rhs_precision_type = f32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @asks_for_all_bits(%a: tensor<2x16xf32>, %b: tensor<16x2xf32>) -> tensor<2x2xf32> {
  %y = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = f32, rhs_precision_type = f32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @rounds_the_operands_of_a_long_dot(%a: tensor<2x8192xf32>, %b: tensor<8192x2xf32>) -> tensor<2x2xf32> {
  %a0 = stablehlo.slice %a [0:2, 0:4096] : (tensor<2x8192xf32>) -> tensor<2x4096xf32>
  %b0 = stablehlo.slice %b [0:4096, 0:2] : (tensor<8192x2xf32>) -> tensor<4096x2xf32>
  %a1 = stablehlo.slice %a [0:2, 4096:8192] : (tensor<2x8192xf32>) -> tensor<2x4096xf32>
  %b1 = stablehlo.slice %b [4096:8192, 0:2] : (tensor<8192x2xf32>) -> tensor<4096x2xf32>
  %p0 = stablehlo.dot_general %a0, %b0, contracting_dims = [1] x [0] : (tensor<2x4096xf32>, tensor<4096x2xf32>) -> tensor<2x2xf32>
  %p1 = stablehlo.dot_general %a1, %b1, contracting_dims = [1] x [0] : (tensor<2x4096xf32>, tensor<4096x2xf32>) -> tensor<2x2xf32>
  %y = stablehlo.add %p0, %p1 : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @rescales_exactly(%x: tensor<2xi32>) -> tensor<2xi8> {
  %m = "tosa.const"() <{values = dense<1300000001> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<44> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zi = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zo = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %zi, %zo {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

func.func @rescales_in_one_rounding(%x: tensor<2xi32>) -> tensor<2xi8> {
  %m = "tosa.const"() <{values = dense<536870912> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<46> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zi = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zo = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %m, %s, %zi, %zo {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

func.func @cancels(%x: tensor<6xf32>) -> tensor<6xf32> {
  %c = "tf.Const"() {value = dense<0.0> : tensor<6xf32>} : () -> tensor<6xf32>
  %s = "tf.AddV2"(%x, %c) : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  %d = "tf.Sub"(%s, %c) : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  %y = "tf.Relu"(%d) : (tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @widens_a_sum_of_tfl(%a: tensor<6xf16>, %b: tensor<6xf16>) -> tensor<6xf32> {
  %u = "tfl.dequantize"(%a) : (tensor<6xf16>) -> tensor<6xf32>
  %v = "tfl.dequantize"(%b) : (tensor<6xf16>) -> tensor<6xf32>
  %y = "tfl.mul"(%v, %u) {fused_activation_function = "NONE"} : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}
