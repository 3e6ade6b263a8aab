// --fold-constants on elementwise operators.
// The expected values follow from the pseudocode of TOSA 1.0.1.

// RUN: tensorcheck opt --split-input-file --fold-constants %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --fold-constants %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin

// CHECK-LABEL: @constant_operator(
// CHECK{LITERAL}: dense<[[10, 21, 31], [11, 22, 32]]>
func.func @constant_operator() -> tensor<2x3xi32> {
  %c0 = "tosa.const"() <{values = dense<[[1], [2]]> : tensor<2x1xi32>}> : () -> tensor<2x1xi32>
  %c1 = "tosa.const"() <{values = dense<[[10, 20, 30]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %0 = tosa.add %c0, %c1 : (tensor<2x1xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  %c2 = "tosa.const"() <{values = dense<[[1, 0, 0]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %1 = tosa.sub %0, %c2 : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  return %1 : tensor<2x3xi32>
}

// -----

// CHECK-LABEL: @no_constant_operator(
// CHECK: tosa.add %
func.func @no_constant_operator(%x: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.add %c0, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

// A shift rounds ties upwards; without one, i32 keeps the low bits. Division truncates.
// CHECK-LABEL: @products(
// CHECK: dense<[2, -1, -17]>
// CHECK: dense<[0, 65536]>
// CHECK: dense<[3, -3, 0]>
func.func @products() -> (tensor<3xi32>, tensor<2xi32>, tensor<3xi32>) {
  %c0 = "tosa.const"() <{values = dense<[3, -3, 5]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %c1 = "tosa.const"() <{values = dense<[1, 1, -7]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %c2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %c0, %c1, %c2 : (tensor<3xi32>, tensor<3xi32>, tensor<1xi8>) -> tensor<3xi32>
  %c3 = "tosa.const"() <{values = dense<[65536, 65537]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %c4 = "tosa.const"() <{values = dense<65536> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.mul %c3, %c4, %c5 : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi32>
  %c6 = "tosa.const"() <{values = dense<[7, -7, 7]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %c7 = "tosa.const"() <{values = dense<[2, 2, -8]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %2 = tosa.intdiv %c6, %c7 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %0, %1, %2 : tensor<3xi32>, tensor<2xi32>, tensor<3xi32>
}

// -----

// CHECK-LABEL: @bits(
// CHECK: dense<[-2, 3, 6]>
// CHECK: dense<[-3, 2, 6]>
// CHECK: dense<[125, 2, 6]>
// CHECK: dense<[96, -96, -64]>
// CHECK: dense<[3, 1, 2]>
// CHECK: dense<[-5, 7, 7]>
// CHECK: dense<[-8, 6, 5]>
// CHECK: dense<[4, -6, -7]>
// CHECK: dense<[32, 31, 0, 23]>
// CHECK: dense<[true, false, true]>
func.func @bits() -> (tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<4xi32>, tensor<3xi1>) {
  %c0 = "tosa.const"() <{values = dense<[-5, 5, 6]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %c1 = "tosa.const"() <{values = dense<[1, 1, 0]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %0 = tosa.arithmetic_right_shift %c0, %c1 {round = true} : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  %1 = tosa.arithmetic_right_shift %c0, %c1 {round = false} : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  %2 = tosa.logical_right_shift %c0, %c1 : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  %c2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.logical_left_shift %c0, %c2 : (tensor<3xi8>, tensor<1xi8>) -> tensor<3xi8>
  %c3 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.bitwise_and %c0, %c3 : (tensor<3xi8>, tensor<1xi8>) -> tensor<3xi8>
  %5 = tosa.bitwise_or %c0, %c3 : (tensor<3xi8>, tensor<1xi8>) -> tensor<3xi8>
  %6 = tosa.bitwise_xor %c0, %c3 : (tensor<3xi8>, tensor<1xi8>) -> tensor<3xi8>
  %7 = tosa.bitwise_not %c0 : (tensor<3xi8>) -> tensor<3xi8>
  %c4 = "tosa.const"() <{values = dense<[0, 1, -1, 256]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %8 = tosa.clz %c4 : (tensor<4xi32>) -> tensor<4xi32>
  %c5 = "tosa.const"() <{values = dense<[true, true, false]> : tensor<3xi1>}> : () -> tensor<3xi1>
  %c6 = "tosa.const"() <{values = dense<[true, false, false]> : tensor<3xi1>}> : () -> tensor<3xi1>
  %9 = tosa.logical_xor %c5, %c6 : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
  %10 = tosa.logical_not %9 : (tensor<3xi1>) -> tensor<3xi1>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %10 : tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<3xi8>, tensor<4xi32>, tensor<3xi1>
}

// -----

// 20 - (x - 10), saturated.
// CHECK-LABEL: @negate_with_zero_points(
// CHECK: dense<[127, 20, -97]>
func.func @negate_with_zero_points() -> tensor<3xi8> {
  %c0 = "tosa.const"() <{values = dense<[-128, 10, 127]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %c1 = "tosa.const"() <{values = dense<10> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<20> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.negate %c0, %c1, %c2 : (tensor<3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// -----

// CHECK-LABEL: @nan_modes(
// CHECK: dense<[0x7FC00000, 2.000000e+00]>
// CHECK: dense<[2.000000e+00, 1.000000e+00]>
// CHECK: dense<[-3.000000e+00, 5.000000e-01]>
// CHECK: dense<[7, 6]>
func.func @nan_modes() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xi8>) {
  %c0 = "tosa.const"() <{values = dense<[0x7FC00000, 1.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %c1 = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.maximum %c0, %c1 : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %1 = tosa.minimum %c0, %c1 {nan_mode = IGNORE} : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %2 = tosa.clamp %c0 {min_val = -3.0 : f32, max_val = 0.5 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  %3 = tosa.greater_equal %c0, %c0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %c2 = "tosa.const"() <{values = dense<[5, 6]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c3 = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.select %3, %c2, %c3 : (tensor<2xi1>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %0, %1, %2, %4 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xi8>
}

// -----

// CHECK-LABEL: @functions(
// CHECK: dense<[5.000000e-01, 0x7F800000]>
// CHECK: dense<[8.000000e+00, 0.000000e+00]>
// CHECK: dense<[0.000000e+00, 0xFF800000]>
// CHECK: dense<[2.718281{{[0-9]*}}, 1.000000e+00]>
// CHECK: dense<[0.841470{{[0-9]*}}, 0.000000e+00]>
// CHECK: dense<[0.540302{{[0-9]*}}, 1.000000e+00]>
// CHECK: dense<[0.761594{{[0-9]*}}, 0.000000e+00]>
// CHECK: dense<[0.842700{{[0-9]*}}, 0.000000e+00]>
// CHECK: dense<[0.731058{{[0-9]*}}, 5.000000e-01]>
// CHECK: dense<[2.000000e+00, -1.000000e+00]>
// CHECK: dense<[1.000000e+00, -2.000000e+00]>
func.func @functions() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %c0 = "tosa.const"() <{values = dense<[4.0, 0.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %0 = tosa.rsqrt %c0 : (tensor<2xf32>) -> tensor<2xf32>
  %c1 = "tosa.const"() <{values = dense<1.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.pow %c0, %c1 : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  %c2 = "tosa.const"() <{values = dense<[1.0, 0.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %2 = tosa.log %c2 : (tensor<2xf32>) -> tensor<2xf32>
  %3 = tosa.exp %c2 : (tensor<2xf32>) -> tensor<2xf32>
  %4 = tosa.sin %c2 : (tensor<2xf32>) -> tensor<2xf32>
  %5 = tosa.cos %c2 : (tensor<2xf32>) -> tensor<2xf32>
  %6 = tosa.tanh %c2 : (tensor<2xf32>) -> tensor<2xf32>
  %7 = tosa.erf %c2 : (tensor<2xf32>) -> tensor<2xf32>
  %8 = tosa.sigmoid %c2 : (tensor<2xf32>) -> tensor<2xf32>
  %c3 = "tosa.const"() <{values = dense<[1.5, -1.5]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %9 = tosa.ceil %c3 : (tensor<2xf32>) -> tensor<2xf32>
  %10 = tosa.floor %c3 : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// -----

// Floats round to even and saturate; integers lose their high bits; any bit makes a bool true.
// CHECK-LABEL: @casts(
// CHECK: dense<[2, 4, -128, 127]>
// CHECK: dense<[1, 0, 127]>
// CHECK: dense<[true, true, false]>
// CHECK: dense<[2.048000e+03, 0x7C00]>
func.func @casts() -> (tensor<4xi8>, tensor<3xi8>, tensor<3xi1>, tensor<2xf16>) {
  %c0 = "tosa.const"() <{values = dense<[2.5, 3.5, -1000.0, 0x7F800000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %0 = tosa.cast %c0 : (tensor<4xf32>) -> tensor<4xi8>
  %c1 = "tosa.const"() <{values = dense<[257, 256, -129]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %1 = tosa.cast %c1 : (tensor<3xi32>) -> tensor<3xi8>
  %c2 = "tosa.const"() <{values = dense<[257, 256, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %2 = tosa.cast %c2 : (tensor<3xi32>) -> tensor<3xi1>
  %c3 = "tosa.const"() <{values = dense<[2049, 70000]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = tosa.cast %c3 : (tensor<2xi32>) -> tensor<2xf16>
  return %0, %1, %2, %3 : tensor<4xi8>, tensor<3xi8>, tensor<3xi1>, tensor<2xf16>
}
