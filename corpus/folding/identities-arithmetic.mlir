// Arithmetic that changes nothing, or gives a constant.
// A rule fires in the function of its name, and must not in those named no_RULE. Every operator
// that remains is listed in a CHECK line.

// RUN: tensorcheck opt --split-input-file --canonicalize %s | FileCheck %s --check-prefixes=CHECK,SOUND --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: tensorcheck opt --split-input-file --canonicalize --assume-finite %s | FileCheck %s --check-prefixes=CHECK,FINITE --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --canonicalize %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin --assume-finite

// CHECK-LABEL: @add_zero(
// CHECK: return %arg0
func.func @add_zero(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = "tosa.const"() <{values = dense<0.0> : tensor<1x4xf32>}> : () -> tensor<1x4xf32>
  %0 = tosa.add %c0, %x : (tensor<1x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// -----

// The dynamic size may be 1, and then the zeros stretch it.
// CHECK-LABEL: @no_add_zero(
// CHECK: tosa.add %
// CHECK: tosa.add %
func.func @no_add_zero(%x: tensor<?xf32>, %y: tensor<1xi32>) -> (tensor<?xf32>, tensor<4xi32>) {
  %c0 = "tosa.const"() <{values = dense<0.0> : tensor<4xf32>}> : () -> tensor<4xf32>
  %0 = tosa.add %x, %c0 : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<4xi32>}> : () -> tensor<4xi32>
  %1 = tosa.add %y, %c1 : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0, %1 : tensor<?xf32>, tensor<4xi32>
}

// -----

// CHECK-LABEL: @sub_zero(
// CHECK: return %arg0
func.func @sub_zero(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.sub %x, %c0 : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @no_sub_zero(
// CHECK: tosa.sub %
func.func @no_sub_zero(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = tosa.sub %c0, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @mul_one(
// CHECK: return %arg0, %arg1
func.func @mul_one(%x: tensor<4xi32>, %y: tensor<4xf32>) -> (tensor<4xi32>, tensor<4xf32>) {
  %c0 = "tosa.const"() <{values = dense<8> : tensor<4xi32>}> : () -> tensor<4xi32>
  %c1 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %c0, %c1 : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  %c2 = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.mul %c2, %y, %c3 : (tensor<1xf32>, tensor<4xf32>, tensor<1xi8>) -> tensor<4xf32>
  return %0, %1 : tensor<4xi32>, tensor<4xf32>
}

// -----

// A shifted one is a fraction, and a product of i8 is wider than its operand.
// CHECK-LABEL: @no_mul_one(
// CHECK: tosa.mul %
// CHECK: tosa.mul %
func.func @no_mul_one(%x: tensor<4xi32>, %y: tensor<4xi8>) -> (tensor<4xi32>, tensor<4xi32>) {
  %c0 = "tosa.const"() <{values = dense<1> : tensor<4xi32>}> : () -> tensor<4xi32>
  %c1 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %c0, %c1 : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  %c2 = "tosa.const"() <{values = dense<1> : tensor<4xi8>}> : () -> tensor<4xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.mul %y, %c2, %c3 : (tensor<4xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi32>
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}

// -----

// CHECK-LABEL: @mul_zero(
// CHECK: dense<0> : tensor<4xi32>
func.func @mul_zero(%x: tensor<1xi8>) -> tensor<4xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<4xi8>}> : () -> tensor<4xi8>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %c0, %c1 : (tensor<1xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// A constant cannot have a dynamic shape.
// CHECK-LABEL: @no_mul_zero(
// CHECK: tosa.mul %
func.func @no_mul_zero(%x: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %c0, %c1 : (tensor<?xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// -----

// NaN * 0 and inf * 0 are NaN.
// CHECK-LABEL: @mul_zero_float(
// SOUND: tosa.mul
// FINITE: dense<0.000000e+00> : tensor<4xf32>
func.func @mul_zero_float(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %c0, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @no_mul_zero_float(
// CHECK: tosa.mul %
func.func @no_mul_zero_float(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = "tosa.const"() <{values = dense<[0.0, 1.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %c0, %c1 : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @div_one(
// CHECK: return %arg0
func.func @div_one(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = "tosa.const"() <{values = dense<1> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = tosa.intdiv %x, %c0 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @no_div_one(
// CHECK: tosa.intdiv %
func.func @no_div_one(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = "tosa.const"() <{values = dense<1> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = tosa.intdiv %c0, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @div_zero(
// CHECK: dense<0> : tensor<4xi32>
func.func @div_zero(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.intdiv %c0, %x : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @no_div_zero(
// CHECK: tosa.intdiv %
func.func @no_div_zero(%x: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = "tosa.const"() <{values = dense<[0, 7]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.intdiv %c0, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

// CHECK-LABEL: @sub_self(
// CHECK: %0 = "tosa.const"() <{values = dense<0> : tensor<4xi32>}>
// CHECK: return %0, %0
func.func @sub_self(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %0 = tosa.sub %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = tosa.bitwise_xor %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}

// -----

// CHECK-LABEL: @no_sub_self(
// CHECK: tosa.sub %
func.func @no_sub_self(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %0 = tosa.sub %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @sub_self_float(
// SOUND: tosa.sub
// FINITE: dense<0.000000e+00> : tensor<4xf32>
func.func @sub_self_float(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.sub %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @no_sub_self_float(
// CHECK: tosa.sub %
func.func @no_sub_self_float(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.sub %x, %y : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @equal_self(
// CHECK: dense<true> : tensor<4xi1>
func.func @equal_self(%x: tensor<4xi32>) -> tensor<4xi1> {
  %0 = tosa.greater_equal %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// -----

// CHECK-LABEL: @no_equal_self(
// CHECK: tosa.equal %
func.func @no_equal_self(%x: tensor<?xi32>) -> tensor<?xi1> {
  %0 = tosa.equal %x, %x : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi1>
  return %0 : tensor<?xi1>
}

// -----

// CHECK-LABEL: @equal_self_float(
// SOUND: tosa.equal
// FINITE: dense<true> : tensor<4xi1>
func.func @equal_self_float(%x: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tosa.equal %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// -----

// CHECK-LABEL: @no_equal_self_float(
// CHECK: tosa.equal %
func.func @no_equal_self_float(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tosa.equal %x, %y : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// -----

// CHECK-LABEL: @greater_self(
// CHECK: dense<false> : tensor<4xi1>
func.func @greater_self(%x: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tosa.greater %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// -----

// CHECK-LABEL: @no_greater_self(
// CHECK: tosa.greater %
func.func @no_greater_self(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xi1> {
  %0 = tosa.greater %x, %y : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// -----

// CHECK-LABEL: @combine_self(
// CHECK: return %arg0
func.func @combine_self(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.maximum %x, %x {nan_mode = IGNORE} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @no_combine_self(
// CHECK: tosa.minimum %
func.func @no_combine_self(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.minimum %x, %y : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @select_constant(
// CHECK: return %arg1
func.func @select_constant(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = "tosa.const"() <{values = dense<false> : tensor<1xi1>}> : () -> tensor<1xi1>
  %0 = tosa.select %c0, %x, %y : (tensor<1xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The operand that is not chosen still gives the result its size.
// CHECK-LABEL: @no_select_constant(
// CHECK: tosa.select %
func.func @no_select_constant(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = "tosa.const"() <{values = dense<true> : tensor<1xi1>}> : () -> tensor<1xi1>
  %0 = tosa.select %c0, %x, %y : (tensor<1xi1>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @select_same(
// CHECK: return %arg1
func.func @select_same(%c: tensor<4xi1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.select %c, %x, %x : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @no_select_same(
// CHECK: tosa.select %
func.func @no_select_same(%c: tensor<4xi1>, %x: tensor<1xf32>) -> tensor<4xf32> {
  %0 = tosa.select %c, %x, %x : (tensor<4xi1>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @same_type(
// CHECK: return %arg0
func.func @same_type(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.identity %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = tosa.cast %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @no_same_type(
// CHECK: tosa.cast %
func.func @no_same_type(%x: tensor<4xf32>) -> tensor<4xf16> {
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xf16>
  return %0 : tensor<4xf16>
}

// -----

// CHECK-LABEL: @clamp_nothing(
// CHECK: return %arg0, %arg1
func.func @clamp_nothing(%x: tensor<4xi8>, %y: tensor<4xf32>) -> (tensor<4xi8>, tensor<4xf32>) {
  %0 = tosa.clamp %x {min_val = -128 : i8, max_val = 127 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tosa.clamp %y {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4xi8>, tensor<4xf32>
}

// -----

// These change -128, the infinities, and NaN.
// CHECK-LABEL: @no_clamp_nothing(
// CHECK: tosa.clamp %
// CHECK: tosa.clamp %
// CHECK: tosa.clamp %
func.func @no_clamp_nothing(%x: tensor<4xi8>, %y: tensor<4xf32>) -> (tensor<4xi8>, tensor<4xf32>, tensor<4xf32>) {
  %0 = tosa.clamp %x {min_val = -127 : i8, max_val = 127 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  %1 = tosa.clamp %y {min_val = -3.40282347E+38 : f32, max_val = 3.40282347E+38 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.clamp %y {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  return %0, %1, %2 : tensor<4xi8>, tensor<4xf32>, tensor<4xf32>
}

// -----

// No rule may cancel these: the logarithm of a negative number is NaN, and exp overflows.
// CHECK-LABEL: @exp_and_log_stay(
// CHECK: tosa.log %
// CHECK: tosa.exp %
// CHECK: tosa.exp %
// CHECK: tosa.log %
func.func @exp_and_log_stay(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tosa.log %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.exp %0 : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  %3 = tosa.log %2 : (tensor<4xf32>) -> tensor<4xf32>
  return %1, %3 : tensor<4xf32>, tensor<4xf32>
}
