// Operators that leave every element where it is.
// A rule fires in the function of its name, and must not in those named no_RULE. Every operator
// that remains is listed in a CHECK line.

// RUN: tensorcheck opt --split-input-file --canonicalize %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --canonicalize %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin

// CHECK-LABEL: @unit_axis(
// CHECK: return %arg0
func.func @unit_axis(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<?x1xf32>) -> tensor<?x1xf32>
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<?x1xf32>) -> tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}

// -----

// CHECK-LABEL: @no_unit_axis(
// CHECK: tosa.reverse %
func.func @no_unit_axis(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<?x1xf32>) -> tensor<?x1xf32>
  return %0 : tensor<?x1xf32>
}

// -----

// CHECK-LABEL: @argmax_unit_axis(
// CHECK: dense<0> : tensor<3xi32>
func.func @argmax_unit_axis(%x: tensor<3x1xf32>) -> tensor<3xi32> {
  %0 = tosa.argmax %x {axis = 1 : i32} : (tensor<3x1xf32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// -----

// CHECK-LABEL: @no_argmax_unit_axis(
// CHECK: tosa.argmax %
func.func @no_argmax_unit_axis(%x: tensor<3x1xf32>) -> tensor<1xi32> {
  %0 = tosa.argmax %x {axis = 0 : i32} : (tensor<3x1xf32>) -> tensor<1xi32>
  return %0 : tensor<1xi32>
}

// -----

// CHECK-LABEL: @reshape_nothing(
// CHECK: return %arg0
func.func @reshape_nothing(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %c0 : (tensor<?x4xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @no_reshape_nothing(
// CHECK: tosa.reshape %
func.func @no_reshape_nothing(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = tosa.const_shape {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %c0 : (tensor<?x?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @transpose_nothing(
// CHECK: return %arg0
func.func @transpose_nothing(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 0, 1>} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @no_transpose_nothing(
// CHECK: tosa.transpose %
func.func @no_transpose_nothing(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// -----

// CHECK-LABEL: @slice_all(
// CHECK: return %arg0
func.func @slice_all(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %x, %c0, %c1 : (tensor<?x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @no_slice_all(
// CHECK: tosa.slice %
func.func @no_slice_all(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %c0, %c1 : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @pad_nothing(
// CHECK: return %arg0
func.func @pad_nothing(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<?xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @no_pad_nothing(
// CHECK: tosa.pad %
func.func @no_pad_nothing(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<?xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @tile_once(
// CHECK: return %arg0
func.func @tile_once(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %c0 : (tensor<?x2xf32>, !tosa.shape<2>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

// CHECK-LABEL: @no_tile_once(
// CHECK: tosa.tile %
func.func @no_tile_once(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %c0 : (tensor<?x2xf32>, !tosa.shape<2>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

// CHECK-LABEL: @concat_one(
// CHECK: return %arg0
func.func @concat_one(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.concat %x {axis = 0 : i32} : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @no_concat_one(
// CHECK: tosa.concat %
func.func @no_concat_one(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.concat %x, %x {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @pool_one(
// CHECK: return %arg0
func.func @pool_one(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}

// -----

// CHECK-LABEL: @no_pool_one(
// CHECK: tosa.max_pool2d %
func.func @no_pool_one(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 1>} : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}

// -----

// CHECK-LABEL: @resize_nothing(
// CHECK: return %arg0
func.func @resize_nothing(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %c0 = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c1 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %c0, %c1, %c1 {mode = NEAREST_NEIGHBOR} : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x2xf32>
  return %0 : tensor<1x3x3x2xf32>
}

// -----

// The first shifts by one cell, and the second turns the neighbours of an infinity into NaN.
// CHECK-LABEL: @no_resize_nothing(
// CHECK: tosa.resize %
// CHECK: tosa.resize %
func.func @no_resize_nothing(%x: tensor<1x3x3x2xf32>) -> (tensor<1x3x3x2xf32>, tensor<1x3x3x2xf32>) {
  %c0 = tosa.const_shape {values = dense<[1, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c1 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %c0, %c1, %c1 {mode = NEAREST_NEIGHBOR} : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x2xf32>
  %c2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.resize %x, %c0, %c2, %c2 {mode = BILINEAR} : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x2xf32>
  return %0, %1 : tensor<1x3x3x2xf32>, tensor<1x3x3x2xf32>
}
