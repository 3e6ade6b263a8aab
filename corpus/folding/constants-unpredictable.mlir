// What the specification leaves unpredictable stays in the program, for whoever runs it to meet.

// RUN: tensorcheck opt --split-input-file --fold-constants %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --fold-constants %s | mlir-opt-22 --split-input-file -o /dev/null %}

// CHECK-LABEL: @overflow(
// CHECK: tosa.add %
// CHECK: tosa.abs %
// CHECK: tosa.intdiv %
// CHECK: tosa.mul %
// CHECK: tosa.reduce_sum %
func.func @overflow() -> (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) {
  %c0 = "tosa.const"() <{values = dense<[2147483647, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %c1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.add %c0, %c1 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
  %c2 = "tosa.const"() <{values = dense<-2147483648> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.abs %c2 : (tensor<1xi32>) -> tensor<1xi32>
  %c3 = "tosa.const"() <{values = dense<-1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = tosa.intdiv %c2, %c3 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %c4 = "tosa.const"() <{values = dense<2147483647> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c5 = "tosa.const"() <{values = dense<8> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c6 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.mul %c4, %c5, %c6 : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32>
  %c7 = "tosa.const"() <{values = dense<2147483647> : tensor<2xi32>}> : () -> tensor<2xi32>
  %4 = tosa.reduce_sum %c7 {axis = 0 : i32} : (tensor<2xi32>) -> tensor<1xi32>
  return %0, %1, %2, %3, %4 : tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>
}

// -----

// CHECK-LABEL: @out_of_domain(
// CHECK: tosa.intdiv %
// CHECK: tosa.logical_left_shift %
// CHECK: tosa.arithmetic_right_shift %
// CHECK: tosa.cast %
// CHECK: tosa.pow %
// CHECK: tosa.rescale %
func.func @out_of_domain() -> (tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>, tensor<1xf32>, tensor<1xi32>) {
  %c0 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.intdiv %c0, %c1 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %c2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<8> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.logical_left_shift %c2, %c3 : (tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %c4 = "tosa.const"() <{values = dense<-1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.arithmetic_right_shift %c2, %c4 {round = true} : (tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %c5 = "tosa.const"() <{values = dense<0x7FC00000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %3 = tosa.cast %c5 : (tensor<1xf32>) -> tensor<1xi32>
  %c6 = "tosa.const"() <{values = dense<-2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c7 = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %4 = tosa.pow %c6, %c7 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %5 = tosa.rescale %c0, %c0, %c2, %c1, %c1 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %0, %1, %2, %3, %4, %5 : tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>, tensor<1xf32>, tensor<1xi32>
}

// -----

// CHECK-LABEL: @bad_indices(
// CHECK: tosa.gather %
// CHECK: tosa.scatter %
func.func @bad_indices() -> (tensor<1x1x1xi32>, tensor<1x2x1xi32>) {
  %c0 = "tosa.const"() <{values = dense<[[[1], [2]]]> : tensor<1x2x1xi32>}> : () -> tensor<1x2x1xi32>
  %c1 = "tosa.const"() <{values = dense<2> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %0 = tosa.gather %c0, %c1 : (tensor<1x2x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %c3 = "tosa.const"() <{values = dense<[[[3], [4]]]> : tensor<1x2x1xi32>}> : () -> tensor<1x2x1xi32>
  %1 = tosa.scatter %c0, %c2, %c3 : (tensor<1x2x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  return %0, %1 : tensor<1x1x1xi32>, tensor<1x2x1xi32>
}

// -----

// Whether the padding is multiplied by the infinite weight is left open.
// CHECK-LABEL: @infinite_weight_over_padding(
// CHECK: tosa.conv2d %
func.func @infinite_weight_over_padding() -> tensor<1x2x1x1xf32> {
  %c0 = "tosa.const"() <{values = dense<1.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %c1 = "tosa.const"() <{values = dense<0x7F800000> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %c2 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.conv2d %c0, %c1, %c2, %c2, %c2 {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x1x1xf32>
  return %0 : tensor<1x2x1x1xf32>
}
