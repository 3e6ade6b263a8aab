// Programs against their conversions to TOSA, right and wrong.

// RUN: split-file %s %t
// RUN: tensorcheck verify %t/tf.mlir %t/tosa.mlir --out %t | FileCheck %s
// CHECK: 2 passed, 0 failed, 0 unsupported, 0 undetermined

// SAME puts the odd cell of padding at the end.
// RUN: sed 's/pad = array<i64: 0, 1, 0, 1>/pad = array<i64: 1, 0, 1, 0>/' %t/tosa.mlir > %t/padding.mlir
// RUN: %exits 1 tensorcheck verify %t/tf.mlir %t/padding.mlir --function conv --out %t

// An integer kernel rounds twice.
// RUN: sed 's/DOUBLE_ROUND/SINGLE_ROUND/' %t/tosa.mlir > %t/rounding.mlir
// RUN: %exits 1 tensorcheck verify %t/tf.mlir %t/rounding.mlir --function integers --out %t

//--- tf.mlir
func.func @conv(%x: tensor<1x5x5x2xf32>, %w: tensor<2x2x2x3xf32>, %b: tensor<3xf32>) -> tensor<1x3x3x3xf32> {
  %conv = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<1x5x5x2xf32>, tensor<2x2x2x3xf32>) -> tensor<1x3x3x3xf32>
  %sum = "tf.BiasAdd"(%conv, %b) : (tensor<1x3x3x3xf32>, tensor<3xf32>) -> tensor<1x3x3x3xf32>
  %y = "tf.Relu6"(%sum) : (tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %y : tensor<1x3x3x3xf32>
}

!half = !quant.uniform<i8:f32, 0.5>
func.func @integers(%x: tensor<1x4x3x!half>, %w: tensor<2x3x!half>) -> tensor<1x4x2x!quant.uniform<i8:f32, 1.0>> {
  %none = "tfl.no_value"() {value} : () -> none
  %y = "tfl.fully_connected"(%x, %w, %none) {fused_activation_function = "NONE", keep_num_dims = true} : (tensor<1x4x3x!half>, tensor<2x3x!half>, none) -> tensor<1x4x2x!quant.uniform<i8:f32, 1.0>>
  return %y : tensor<1x4x2x!quant.uniform<i8:f32, 1.0>>
}

//--- tosa.mlir
func.func @conv(%x: tensor<1x5x5x2xf32>, %w: tensor<2x2x2x3xf32>, %b: tensor<3xf32>) -> tensor<1x3x3x3xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %filter = tosa.transpose %w {perms = array<i32: 3, 0, 1, 2>} : (tensor<2x2x2x3xf32>) -> tensor<3x2x2x2xf32>
  %conv = tosa.conv2d %x, %filter, %b, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x5x5x2xf32>, tensor<3x2x2x2xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x3xf32>
  %y = tosa.clamp %conv {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %y : tensor<1x3x3x3xf32>
}

func.func @integers(%x: tensor<1x4x3xi8>, %w: tensor<2x3xi8>) -> tensor<1x4x2xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wide_zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %multiplier = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %shape = tosa.const_shape {values = dense<[1, 3, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %columns = tosa.transpose %w {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %batched = tosa.reshape %columns, %shape : (tensor<3x2xi8>, !tosa.shape<3>) -> tensor<1x3x2xi8>
  %sums = tosa.matmul %x, %batched, %zero, %zero : (tensor<1x4x3xi8>, tensor<1x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x2xi32>
  %y = tosa.rescale %sums, %multiplier, %shift, %wide_zero, %zero {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1x4x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x2xi8>
  return %y : tensor<1x4x2xi8>
}
