// Two like operators in a row.
// A rule fires in the function of its name, and must not in those named no_RULE. Every operator
// that remains is listed in a CHECK line.

// RUN: tensorcheck opt --split-input-file --canonicalize %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --canonicalize %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin

// These permutations do not commute.
// CHECK-LABEL: @transpose_chain(
// CHECK: tosa.transpose %arg0 {perms = array<i32: 1, 2, 0>}
func.func @transpose_chain(%x: tensor<2x?x4xf32>) -> tensor<?x4x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<2x?x4xf32>) -> tensor<?x2x4xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 2, 1>} : (tensor<?x2x4xf32>) -> tensor<?x4x2xf32>
  return %1 : tensor<?x4x2xf32>
}

// -----

// CHECK-LABEL: @no_transpose_chain(
// CHECK: tosa.transpose %
// CHECK: tosa.reverse %
// CHECK: tosa.transpose %
func.func @no_transpose_chain(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @transpose_to_reshape(
// CHECK: dense<[-1, 4, 1]> : tensor<3xindex>
// CHECK: tosa.reshape %arg0, %0
func.func @transpose_to_reshape(%x: tensor<?x1x4xf32>) -> tensor<?x4x1xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<?x1x4xf32>) -> tensor<?x4x1xf32>
  return %0 : tensor<?x4x1xf32>
}

// -----

// CHECK-LABEL: @no_transpose_to_reshape(
// CHECK: tosa.transpose %
// CHECK: tosa.transpose %
func.func @no_transpose_to_reshape(%x: tensor<?x1x4xf32>, %y: tensor<?x1x?xf32>) -> (tensor<4x1x?xf32>, tensor<?x?x1xf32>) {
  %0 = tosa.transpose %x {perms = array<i32: 2, 1, 0>} : (tensor<?x1x4xf32>) -> tensor<4x1x?xf32>
  %1 = tosa.transpose %y {perms = array<i32: 0, 2, 1>} : (tensor<?x1x?xf32>) -> tensor<?x?x1xf32>
  return %0, %1 : tensor<4x1x?xf32>, tensor<?x?x1xf32>
}

// -----

// CHECK-LABEL: @reshape_chain(
// CHECK: dense<[2, -1]>
// CHECK: tosa.reshape %arg0, %0
func.func @reshape_chain(%x: tensor<12xf32>) -> tensor<2x6xf32> {
  %c0 = tosa.const_shape {values = dense<[3, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %c0 : (tensor<12xf32>, !tosa.shape<2>) -> tensor<3x4xf32>
  %c1 = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %0, %c1 : (tensor<3x4xf32>, !tosa.shape<2>) -> tensor<2x6xf32>
  return %1 : tensor<2x6xf32>
}

// -----

// CHECK-LABEL: @no_reshape_chain(
// CHECK: tosa.reshape %
// CHECK: tosa.transpose %
// CHECK: tosa.reshape %
func.func @no_reshape_chain(%x: tensor<12xf32>) -> tensor<12xf32> {
  %c0 = tosa.const_shape {values = dense<[3, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %c0 : (tensor<12xf32>, !tosa.shape<2>) -> tensor<3x4xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<3x4xf32>) -> tensor<4x3xf32>
  %c1 = tosa.const_shape {values = dense<[12]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.reshape %1, %c1 : (tensor<4x3xf32>, !tosa.shape<1>) -> tensor<12xf32>
  return %2 : tensor<12xf32>
}

// -----

// NaN becomes -5 and then -2 in the first pair, and -2 at once in the second.
// CHECK-LABEL: @clamp_chain(
// CHECK: tosa.clamp %arg0 {max_val = 3.000000e+00 : f32, min_val = -2.000000e+00 : f32, nan_mode = IGNORE}
// CHECK: tosa.clamp %arg0 {max_val = 4.000000e+00 : f32, min_val = -2.000000e+00 : f32, nan_mode = IGNORE}
func.func @clamp_chain(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tosa.clamp %x {min_val = -5.0 : f32, max_val = 3.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.clamp %0 {min_val = -2.0 : f32, max_val = 8.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.clamp %x {min_val = -5.0 : f32, max_val = 4.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %3 = tosa.clamp %2 {min_val = -2.0 : f32, max_val = 8.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  return %1, %3 : tensor<4xf32>, tensor<4xf32>
}

// -----

// The first ranges do not meet. In the second pair NaN becomes -5, which no other input can.
// CHECK-LABEL: @no_clamp_chain(
// CHECK: tosa.clamp %
// CHECK: tosa.clamp %
// CHECK: tosa.clamp %
// CHECK: tosa.clamp %
func.func @no_clamp_chain(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 1.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.clamp %0 {min_val = 2.0 : f32, max_val = 3.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.clamp %x {min_val = -2.0 : f32, max_val = 3.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %3 = tosa.clamp %2 {min_val = -5.0 : f32, max_val = 8.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  return %1, %3 : tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: @concat_chain(
// CHECK: tosa.concat %arg0, %arg1, %arg2, %arg0 {axis = 0 : i32}
func.func @concat_chain(%x: tensor<1xf32>, %y: tensor<2xf32>, %z: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.concat %y, %z {axis = 0 : i32} : (tensor<2xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = tosa.concat %x, %0, %x {axis = 0 : i32} : (tensor<1xf32>, tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @no_concat_chain(
// CHECK: tosa.concat %
// CHECK: tosa.concat %
func.func @no_concat_chain(%x: tensor<2x1xf32>, %y: tensor<2x2xf32>) -> tensor<4x2xf32> {
  %0 = tosa.concat %x, %x {axis = 1 : i32} : (tensor<2x1xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  %1 = tosa.concat %0, %y {axis = 0 : i32} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  return %1 : tensor<4x2xf32>
}

// -----

// CHECK-LABEL: @cast_round_trip(
// CHECK: return %arg0, %arg1
func.func @cast_round_trip(%x: tensor<4xi8>, %y: tensor<4xbf16>) -> (tensor<4xi8>, tensor<4xbf16>) {
  %0 = tosa.cast %x : (tensor<4xi8>) -> tensor<4xf16>
  %1 = tosa.cast %0 : (tensor<4xf16>) -> tensor<4xi8>
  %2 = tosa.cast %y : (tensor<4xbf16>) -> tensor<4xf32>
  %3 = tosa.cast %2 : (tensor<4xf32>) -> tensor<4xbf16>
  return %1, %3 : tensor<4xi8>, tensor<4xbf16>
}

// -----

// CHECK-LABEL: @no_cast_round_trip(
// CHECK: tosa.cast %
// CHECK: tosa.cast %
// CHECK: tosa.cast %
// CHECK: tosa.cast %
// CHECK: tosa.cast %
// CHECK: tosa.cast %
func.func @no_cast_round_trip(%x: tensor<4xi32>, %y: tensor<4xf32>, %z: tensor<4xi16>) -> (tensor<4xi32>, tensor<4xf32>, tensor<4xi16>) {
  %0 = tosa.cast %x : (tensor<4xi32>) -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> tensor<4xi32>
  %2 = tosa.cast %y : (tensor<4xf32>) -> tensor<4xbf16>
  %3 = tosa.cast %2 : (tensor<4xbf16>) -> tensor<4xf32>
  %4 = tosa.cast %z : (tensor<4xi16>) -> tensor<4xi8>
  %5 = tosa.cast %4 : (tensor<4xi8>) -> tensor<4xi16>
  return %1, %3, %5 : tensor<4xi32>, tensor<4xf32>, tensor<4xi16>
}

// -----

// CHECK-LABEL: @undo(
// CHECK: return %arg0
func.func @undo(%x: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %0 = tosa.reverse %x {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %1 = tosa.bitwise_not %0 : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %2 = tosa.bitwise_not %1 : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %3 = tosa.reverse %2 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  return %3 : tensor<2x3xi32>
}

// -----

// CHECK-LABEL: @no_undo(
// CHECK: tosa.reverse %
// CHECK: tosa.reverse %
func.func @no_undo(%x: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  return %1 : tensor<2x3xi32>
}

// -----

// CHECK-LABEL: @negate_twice(
// CHECK: return %arg0
func.func @negate_twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.negate %x, %c0, %c0 : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  %1 = tosa.negate %0, %c0, %c0 : (tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @no_negate_twice(
// CHECK: tosa.negate %
// CHECK: tosa.negate %
func.func @no_negate_twice(%x: tensor<4xi8>) -> tensor<4xi8> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.negate %x, %c0, %c0 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %1 = tosa.negate %0, %c0, %c0 : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// -----

// CHECK-LABEL: @repeat(
// CHECK: tosa.floor %arg0
func.func @repeat(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.floor %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.floor %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @no_repeat(
// CHECK: tosa.abs %
// CHECK: tosa.floor %
func.func @no_repeat(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.floor %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @select_not(
// CHECK: tosa.select %arg0, %arg2, %arg1
func.func @select_not(%c: tensor<4xi1>, %x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.logical_not %c : (tensor<4xi1>) -> tensor<4xi1>
  %1 = tosa.select %0, %x, %y : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @no_select_not(
// CHECK: tosa.logical_not %
// CHECK: tosa.select %
func.func @no_select_not(%c: tensor<4xi1>, %x: tensor<4xi1>, %y: tensor<4xi1>) -> tensor<4xi1> {
  %0 = tosa.logical_not %x : (tensor<4xi1>) -> tensor<4xi1>
  %1 = tosa.select %c, %0, %y : (tensor<4xi1>, tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %1 : tensor<4xi1>
}
