// Rewrites that change bits, and that the specification allows.

// RUN: split-file %s %t
// RUN: tensorcheck verify %t/before.mlir %t/after.mlir --out %t --cases 600 | FileCheck %s
// CHECK: note: @reassociates_integers {{.*}} only the rewritten program is unpredictable
// CHECK: 14 passed, 0 failed, 0 unsupported, 0 undetermined

//--- before.mlir

func.func @reassociates_a_sum(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tosa.add %a, %b : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.add %0, %c : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @merges_constants(%x: tensor<64xf32>) -> tensor<64xf32> {
  %p = "tosa.const"() <{values = dense<0.1> : tensor<64xf32>}> : () -> tensor<64xf32>
  %q = "tosa.const"() <{values = dense<0.2> : tensor<64xf32>}> : () -> tensor<64xf32>
  %0 = tosa.add %x, %p : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.add %0, %q : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @reassociates_before_a_step(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tosa.add %a, %b : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %1 = tosa.add %0, %c : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.floor %1 : (tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @reassociates_before_argmax(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<i32> {
  %0 = tosa.add %a, %b : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %1 = tosa.add %0, %c : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.argmax %1 {axis = 0 : i32} : (tensor<64xf32>) -> tensor<i32>
  return %y : tensor<i32>
}

func.func @sums_backwards(%x: tensor<64xf32>) -> tensor<1xf32> {
  %y = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<64xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

func.func @drops_an_added_zero(%x: tensor<64xf32>) -> tensor<64xf32> {
  %p = "tosa.const"() <{values = dense<0.0> : tensor<64xf32>}> : () -> tensor<64xf32>
  %y = tosa.add %x, %p : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @folds_a_cast_toward_zero() -> tensor<f16> {
  %p = "tosa.const"() <{values = dense<2051.0> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.cast %p : (tensor<f32>) -> tensor<f16>
  return %y : tensor<f16>
}

func.func @flushes_a_subnormal() -> tensor<f32> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %p = "tosa.const"() <{values = dense<1.0e-20> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.mul %p, %p, %z : (tensor<f32>, tensor<f32>, tensor<1xi8>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func @folds_exp_three_ulp_off() -> tensor<f32> {
  %p = "tosa.const"() <{values = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.exp %p : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func @defines_what_was_unpredictable(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.intdiv %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @commutes_at_any_size(%a: tensor<?x3xf32>, %b: tensor<2x?xf32>) -> tensor<2x3xf32> {
  %y = tosa.add %a, %b : (tensor<?x3xf32>, tensor<2x?xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @has_no_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  %y = tosa.abs %0 : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

func.func @reassociates_integers(%a: tensor<8xi32>, %b: tensor<8xi32>, %c: tensor<8xi32>) -> tensor<8xi32> {
  %0 = tosa.add %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  %y = tosa.add %0, %c : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}

// The zero point of a float can only be zero.
func.func @uses_a_zero_point(%x: tensor<1xf32>, %zp: tensor<1xf32>) -> tensor<1xf32> {
  %y = tosa.negate %x, %zp, %zp : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

//--- after.mlir

func.func @reassociates_a_sum(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tosa.add %b, %c : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.add %a, %0 : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @merges_constants(%x: tensor<64xf32>) -> tensor<64xf32> {
  %p = "tosa.const"() <{values = dense<0.3> : tensor<64xf32>}> : () -> tensor<64xf32>
  %y = tosa.add %x, %p : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @reassociates_before_a_step(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tosa.add %b, %c : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %1 = tosa.add %a, %0 : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.floor %1 : (tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @reassociates_before_argmax(%a: tensor<64xf32>, %b: tensor<64xf32>, %c: tensor<64xf32>) -> tensor<i32> {
  %0 = tosa.add %b, %c : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %1 = tosa.add %a, %0 : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.argmax %1 {axis = 0 : i32} : (tensor<64xf32>) -> tensor<i32>
  return %y : tensor<i32>
}

func.func @sums_backwards(%x: tensor<64xf32>) -> tensor<1xf32> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.reduce_sum %0 {axis = 0 : i32} : (tensor<64xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

func.func @drops_an_added_zero(%x: tensor<64xf32>) -> tensor<64xf32> {
  return %x : tensor<64xf32>
}

func.func @folds_a_cast_toward_zero() -> tensor<f16> {
  %y = "tosa.const"() <{values = dense<2050.0> : tensor<f16>}> : () -> tensor<f16>
  return %y : tensor<f16>
}

func.func @flushes_a_subnormal() -> tensor<f32> {
  %y = "tosa.const"() <{values = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  return %y : tensor<f32>
}

func.func @folds_exp_three_ulp_off() -> tensor<f32> {
  %y = "tosa.const"() <{values = dense<0x402DF857> : tensor<f32>}> : () -> tensor<f32>
  return %y : tensor<f32>
}

func.func @defines_what_was_unpredictable(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = "tosa.const"() <{values = dense<1> : tensor<4xi32>}> : () -> tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @commutes_at_any_size(%a: tensor<?x3xf32>, %b: tensor<2x?xf32>) -> tensor<2x3xf32> {
  %y = tosa.add %b, %a : (tensor<2x?xf32>, tensor<?x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @has_no_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %y = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

func.func @reassociates_integers(%a: tensor<8xi32>, %b: tensor<8xi32>, %c: tensor<8xi32>) -> tensor<8xi32> {
  %0 = tosa.add %b, %c : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  %y = tosa.add %a, %0 : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}

func.func @uses_a_zero_point(%x: tensor<1xf32>, %zp: tensor<1xf32>) -> tensor<1xf32> {
  %y = tosa.sub %zp, %x : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}
