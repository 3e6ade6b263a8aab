// Rewrites that are wrong by as little as can be told, with their shrunk counterexamples.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/before.mlir %t/after.mlir --out %t | FileCheck %s
// RUN: %exits 1 tensorcheck verify %t/before.mlir %t/after.mlir --out %t --seed 99 | FileCheck %s --check-prefix=ALL
// ALL: 0 passed, 15 failed

//--- before.mlir

// CHECK-LABEL: wrong: {{.*}}in @constant_one_ulp_off,
// CHECK: %arg0 = 2xf32 [0, 0]
// CHECK: result 0[0] is 0.10000001, expected 0.1, bound exact
func.func @constant_one_ulp_off(%x: tensor<2xf32>) -> tensor<2xf32> {
  %p = "tosa.const"() <{values = dense<0.1> : tensor<2xf32>}> : () -> tensor<2xf32>
  %y = tosa.add %x, %p : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: wrong: {{.*}}in @sum_rounded_the_wrong_way,
// CHECK: is 16777216, expected 16777218, bound
func.func @sum_rounded_the_wrong_way() -> tensor<f32> {
  %p = "tosa.const"() <{values = dense<16777216.0> : tensor<f32>}> : () -> tensor<f32>
  %q = "tosa.const"() <{values = dense<1.5> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.add %p, %q : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: wrong: {{.*}}in @exp_too_far_off,
// CHECK: expected 2.7182817, bound [2.71828
func.func @exp_too_far_off() -> tensor<f32> {
  %p = "tosa.const"() <{values = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.exp %p : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: wrong: {{.*}}in @cast_rounds_away,
// CHECK: is 2050, expected 2048
func.func @cast_rounds_away() -> tensor<f16> {
  %p = "tosa.const"() <{values = dense<2048.5> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.cast %p : (tensor<f32>) -> tensor<f16>
  return %y : tensor<f16>
}

// CHECK-LABEL: wrong: {{.*}}in @tie_rounds_up,
// CHECK: is 3, expected 2, bound exact
func.func @tie_rounds_up() -> tensor<i8> {
  %p = "tosa.const"() <{values = dense<2.5> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.cast %p : (tensor<f32>) -> tensor<i8>
  return %y : tensor<i8>
}

// CHECK-LABEL: wrong: {{.*}}in @drops_a_round_trip,
func.func @drops_a_round_trip(%x: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tosa.cast %x : (tensor<64xf32>) -> tensor<64xbf16>
  %y = tosa.cast %0 : (tensor<64xbf16>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

// CHECK-LABEL: wrong: {{.*}}in @adds_a_round_trip,
func.func @adds_a_round_trip(%x: tensor<64xf32>) -> tensor<64xf32> {
  return %x : tensor<64xf32>
}

// CHECK-LABEL: wrong: {{.*}}in @adds_in_bf16,
// CHECK: result 0[{{[0-9]+}}] is {{-?[0-9]}}
func.func @adds_in_bf16(%a: tensor<64xbf16>, %b: tensor<64xbf16>) -> tensor<64xf32> {
  %0 = tosa.cast %a : (tensor<64xbf16>) -> tensor<64xf32>
  %1 = tosa.cast %b : (tensor<64xbf16>) -> tensor<64xf32>
  %y = tosa.add %0, %1 : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

// CHECK-LABEL: wrong: {{.*}}in @compares_inclusively,
// CHECK: %arg0 = s32 123456
func.func @compares_inclusively(%x: tensor<i32>) -> tensor<i1> {
  %p = "tosa.const"() <{values = dense<123456> : tensor<i32>}> : () -> tensor<i32>
  %y = tosa.greater %x, %p : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %y : tensor<i1>
}

// CHECK-LABEL: wrong: {{.*}}in @changes_the_nan_mode,
// CHECK: %arg0 = 64xf32 all 0 but [{{[0-9]+}}] = nan
func.func @changes_the_nan_mode(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = tosa.clamp %x {min_val = 0.0 : f32, max_val = 1.0 : f32} : (tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

// CHECK-LABEL: wrong: {{.*}}in @differs_in_the_lowest_of_64_bits,
// CHECK: is 1152921504606846977, expected 1152921504606846976
func.func @differs_in_the_lowest_of_64_bits() -> tensor<i64> {
  %y = "tosa.const"() <{values = dense<1152921504606846976> : tensor<i64>}> : () -> tensor<i64>
  return %y : tensor<i64>
}

// CHECK-LABEL: wrong: {{.*}}in @assumes_more_than_one,
// CHECK: %arg0 = any 1xs32
// CHECK: result 0 is 1xs32, expected 3xs32
func.func @assumes_more_than_one(%x: tensor<?xi32>, %w: tensor<3xi32>) -> tensor<?xi32> {
  %p = "tosa.const"() <{values = dense<0> : tensor<3xi32>}> : () -> tensor<3xi32>
  %y = tosa.add %x, %p : (tensor<?xi32>, tensor<3xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// CHECK-LABEL: wrong: {{.*}}in @assumes_one,
// CHECK: %arg0 = 2xs32 [
func.func @assumes_one(%x: tensor<?xi32>) -> tensor<?xi32> {
  %y = tosa.reverse %x {axis = 0 : i32} : (tensor<?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// CHECK-LABEL: wrong: {{.*}}in @gathers_the_mirror,
func.func @gathers_the_mirror(%v: tensor<1x5x2xi8>, %k: tensor<1x3xi32>) -> tensor<1x3x2xi8> {
  %y = tosa.gather %v, %k : (tensor<1x5x2xi8>, tensor<1x3xi32>) -> tensor<1x3x2xi8>
  return %y : tensor<1x3x2xi8>
}

// CHECK-LABEL: wrong: {{.*}}in @adds_before_it_widens,
// CHECK: the rewritten program overflows there
func.func @adds_before_it_widens(%x: tensor<i16>) -> tensor<i32> {
  %0 = tosa.cast %x : (tensor<i16>) -> tensor<i32>
  %y = tosa.add %0, %0 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

//--- after.mlir

func.func @constant_one_ulp_off(%x: tensor<2xf32>) -> tensor<2xf32> {
  %p = "tosa.const"() <{values = dense<0.10000001> : tensor<2xf32>}> : () -> tensor<2xf32>
  %y = tosa.add %x, %p : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @sum_rounded_the_wrong_way() -> tensor<f32> {
  %y = "tosa.const"() <{values = dense<16777216.0> : tensor<f32>}> : () -> tensor<f32>
  return %y : tensor<f32>
}

func.func @exp_too_far_off() -> tensor<f32> {
  %y = "tosa.const"() <{values = dense<0x402DF864> : tensor<f32>}> : () -> tensor<f32>
  return %y : tensor<f32>
}

func.func @cast_rounds_away() -> tensor<f16> {
  %y = "tosa.const"() <{values = dense<2050.0> : tensor<f16>}> : () -> tensor<f16>
  return %y : tensor<f16>
}

func.func @tie_rounds_up() -> tensor<i8> {
  %y = "tosa.const"() <{values = dense<3> : tensor<i8>}> : () -> tensor<i8>
  return %y : tensor<i8>
}

func.func @drops_a_round_trip(%x: tensor<64xf32>) -> tensor<64xf32> {
  return %x : tensor<64xf32>
}

func.func @adds_a_round_trip(%x: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tosa.cast %x : (tensor<64xf32>) -> tensor<64xbf16>
  %y = tosa.cast %0 : (tensor<64xbf16>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @adds_in_bf16(%a: tensor<64xbf16>, %b: tensor<64xbf16>) -> tensor<64xf32> {
  %0 = tosa.add %a, %b : (tensor<64xbf16>, tensor<64xbf16>) -> tensor<64xbf16>
  %y = tosa.cast %0 : (tensor<64xbf16>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @compares_inclusively(%x: tensor<i32>) -> tensor<i1> {
  %p = "tosa.const"() <{values = dense<123456> : tensor<i32>}> : () -> tensor<i32>
  %y = tosa.greater_equal %x, %p : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %y : tensor<i1>
}

func.func @changes_the_nan_mode(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = tosa.clamp %x {min_val = 0.0 : f32, max_val = 1.0 : f32, nan_mode = IGNORE} : (tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @differs_in_the_lowest_of_64_bits() -> tensor<i64> {
  %y = "tosa.const"() <{values = dense<1152921504606846977> : tensor<i64>}> : () -> tensor<i64>
  return %y : tensor<i64>
}

func.func @assumes_more_than_one(%x: tensor<?xi32>, %w: tensor<3xi32>) -> tensor<?xi32> {
  return %x : tensor<?xi32>
}

func.func @assumes_one(%x: tensor<?xi32>) -> tensor<?xi32> {
  return %x : tensor<?xi32>
}

func.func @gathers_the_mirror(%v: tensor<1x5x2xi8>, %k: tensor<1x3xi32>) -> tensor<1x3x2xi8> {
  %0 = tosa.reverse %v {axis = 1 : i32} : (tensor<1x5x2xi8>) -> tensor<1x5x2xi8>
  %y = tosa.gather %0, %k : (tensor<1x5x2xi8>, tensor<1x3xi32>) -> tensor<1x3x2xi8>
  return %y : tensor<1x3x2xi8>
}

func.func @adds_before_it_widens(%x: tensor<i16>) -> tensor<i32> {
  %0 = tosa.add %x, %x : (tensor<i16>, tensor<i16>) -> tensor<i16>
  %y = tosa.cast %0 : (tensor<i16>) -> tensor<i32>
  return %y : tensor<i32>
}
