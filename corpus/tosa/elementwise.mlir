// Known answers for the elementwise operators. The expected values follow from the pseudocode of TOSA 1.0.1, and
// were not taken from tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck opt %s --mlir-print-op-generic | tensorcheck run - | FileCheck %s
// RUN: tensorcheck verify %s --optimizer builtin --out %t | FileCheck %s --check-prefix=FOLDED
// FOLDED: 59 passed, 0 failed, 0 unsupported, 0 undetermined

// CHECK-LABEL: @add_broadcasts_both_ways{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x3xs32 [[11, 12, 13], [21, 22, 23]]
func.func @add_broadcasts_both_ways() -> tensor<2x3xi32> {
  %0 = "tosa.const"() <{values = dense<[[10], [20]]> : tensor<2x1xi32>}> : () -> tensor<2x1xi32>
  %1 = "tosa.const"() <{values = dense<[[1, 2, 3]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %y = tosa.add %0, %1 : (tensor<2x1xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CHECK-LABEL: @add_infinities{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [nan, inf, 3.5]
func.func @add_infinities() -> tensor<3xf32> {
  %0 = "tosa.const"() <{values = dense<[0x7F800000, 0x7F800000, 1.5]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %1 = "tosa.const"() <{values = dense<[0xFF800000, 1.0, 2.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.add %0, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// Both sums are ties, and go to the even neighbour.
// CHECK-LABEL: @add_rounds_to_f16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xf16 [2048, 2052]
func.func @add_rounds_to_f16() -> tensor<2xf16> {
  %0 = "tosa.const"() <{values = dense<[2048.0, 2048.0]> : tensor<2xf16>}> : () -> tensor<2xf16>
  %1 = "tosa.const"() <{values = dense<[1.0, 3.0]> : tensor<2xf16>}> : () -> tensor<2xf16>
  %y = tosa.add %0, %1 : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xf16>
  return %y : tensor<2xf16>
}

// CHECK-LABEL: @sub{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [-2, 6]
func.func @sub() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[5, -3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = "tosa.const"() <{values = dense<[7, -9]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.sub %0, %1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @mul_floats{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [6, nan, -inf]
func.func @mul_floats() -> tensor<3xf32> {
  %0 = "tosa.const"() <{values = dense<[1.5, 0x7F800000, -2.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %1 = "tosa.const"() <{values = dense<[4.0, 0.0, 0x7F800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %0, %1, %2 : (tensor<3xf32>, tensor<3xf32>, tensor<1xi8>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @mul_widens_i8{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [10000, 16384]
func.func @mul_widens_i8() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[100, -128]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %1 = "tosa.const"() <{values = dense<[100, -128]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %0, %1, %2 : (tensor<2xi8>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @mul_keeps_low_bits{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [65536, -2]
func.func @mul_keeps_low_bits() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[65536, 2147483647]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = "tosa.const"() <{values = dense<[65537, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %0, %1, %2 : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @mul_shift_rounds_ties_up{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs32 [2, -1, 1, 1610612735]
func.func @mul_shift_rounds_ties_up() -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<[3, -3, 5, 2147483647]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %1 = "tosa.const"() <{values = dense<[2, 2, 1, 3]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %2 = "tosa.const"() <{values = dense<[2]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %0, %1, %2 : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @intdiv_truncates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs32 [3, -3, -3, 3]
func.func @intdiv_truncates() -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<[7, -7, 7, -7]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %1 = "tosa.const"() <{values = dense<[2, 2, -2, -2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %y = tosa.intdiv %0, %1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @pow{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [0.25, 3, 0, 1]
func.func @pow() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[2.0, 9.0, 0.0, 5.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = "tosa.const"() <{values = dense<[-2.0, 0.5, 3.0, 0.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.pow %0, %1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @maximum_propagates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [2, nan, nan, nan]
func.func @maximum_propagates() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[1.0, 0x7FC00000, 4.0, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = "tosa.const"() <{values = dense<[2.0, 3.0, 0x7FC00000, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.maximum %0, %1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @maximum_ignores{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [2, 3, 4, nan]
func.func @maximum_ignores() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[1.0, 0x7FC00000, 4.0, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = "tosa.const"() <{values = dense<[2.0, 3.0, 0x7FC00000, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.maximum %0, %1 {nan_mode = IGNORE} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @minimum_propagates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [1, nan, nan, nan]
func.func @minimum_propagates() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[1.0, 0x7FC00000, 4.0, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = "tosa.const"() <{values = dense<[2.0, 3.0, 0x7FC00000, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.minimum %0, %1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @minimum_ignores{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [1, 3, 4, nan]
func.func @minimum_ignores() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[1.0, 0x7FC00000, 4.0, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = "tosa.const"() <{values = dense<[2.0, 3.0, 0x7FC00000, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.minimum %0, %1 {nan_mode = IGNORE} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @arithmetic_right_shift{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs8 [-4, 3, 6, -1]
func.func @arithmetic_right_shift() -> tensor<4xi8> {
  %0 = "tosa.const"() <{values = dense<[-7, 7, 6, -128]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %1 = "tosa.const"() <{values = dense<[1, 1, 0, 7]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %y = tosa.arithmetic_right_shift %0, %1 {round = false} : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @arithmetic_right_shift_rounds{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 5xs8 [-3, 4, 6, 1, -1]
func.func @arithmetic_right_shift_rounds() -> tensor<5xi8> {
  %0 = "tosa.const"() <{values = dense<[-7, 7, 6, 127, -6]> : tensor<5xi8>}> : () -> tensor<5xi8>
  %1 = "tosa.const"() <{values = dense<[1, 1, 0, 7, 2]> : tensor<5xi8>}> : () -> tensor<5xi8>
  %y = tosa.arithmetic_right_shift %0, %1 {round = true} : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  return %y : tensor<5xi8>
}

// CHECK-LABEL: @logical_left_shift{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [12, -128, -16]
func.func @logical_left_shift() -> tensor<3xi8> {
  %0 = "tosa.const"() <{values = dense<[3, 3, -1]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %1 = "tosa.const"() <{values = dense<[2, 7, 4]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %y = tosa.logical_left_shift %0, %1 : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @logical_right_shift{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [15, 1, -5]
func.func @logical_right_shift() -> tensor<3xi8> {
  %0 = "tosa.const"() <{values = dense<[-1, -128, -5]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %1 = "tosa.const"() <{values = dense<[4, 7, 0]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %y = tosa.logical_right_shift %0, %1 : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @bitwise_and{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs16 [8, 6]
func.func @bitwise_and() -> tensor<2xi16> {
  %0 = "tosa.const"() <{values = dense<[12, -1]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %1 = "tosa.const"() <{values = dense<[10, 6]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %y = tosa.bitwise_and %0, %1 : (tensor<2xi16>, tensor<2xi16>) -> tensor<2xi16>
  return %y : tensor<2xi16>
}

// CHECK-LABEL: @bitwise_or{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs16 [14, -1]
func.func @bitwise_or() -> tensor<2xi16> {
  %0 = "tosa.const"() <{values = dense<[12, -1]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %1 = "tosa.const"() <{values = dense<[10, 6]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %y = tosa.bitwise_or %0, %1 : (tensor<2xi16>, tensor<2xi16>) -> tensor<2xi16>
  return %y : tensor<2xi16>
}

// CHECK-LABEL: @bitwise_xor{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs16 [6, -7]
func.func @bitwise_xor() -> tensor<2xi16> {
  %0 = "tosa.const"() <{values = dense<[12, -1]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %1 = "tosa.const"() <{values = dense<[10, 6]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %y = tosa.bitwise_xor %0, %1 : (tensor<2xi16>, tensor<2xi16>) -> tensor<2xi16>
  return %y : tensor<2xi16>
}

// CHECK-LABEL: @logical_and{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xbool [0, 0, 0, 1]
func.func @logical_and() -> tensor<4xi1> {
  %0 = "tosa.const"() <{values = dense<[false, false, true, true]> : tensor<4xi1>}> : () -> tensor<4xi1>
  %1 = "tosa.const"() <{values = dense<[false, true, false, true]> : tensor<4xi1>}> : () -> tensor<4xi1>
  %y = tosa.logical_and %0, %1 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_or{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xbool [0, 1, 1, 1]
func.func @logical_or() -> tensor<4xi1> {
  %0 = "tosa.const"() <{values = dense<[false, false, true, true]> : tensor<4xi1>}> : () -> tensor<4xi1>
  %1 = "tosa.const"() <{values = dense<[false, true, false, true]> : tensor<4xi1>}> : () -> tensor<4xi1>
  %y = tosa.logical_or %0, %1 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @logical_xor{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xbool [0, 1, 1, 0]
func.func @logical_xor() -> tensor<4xi1> {
  %0 = "tosa.const"() <{values = dense<[false, false, true, true]> : tensor<4xi1>}> : () -> tensor<4xi1>
  %1 = "tosa.const"() <{values = dense<[false, true, false, true]> : tensor<4xi1>}> : () -> tensor<4xi1>
  %y = tosa.logical_xor %0, %1 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @equal{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 5xbool [0, 1, 0, 0, 1]
func.func @equal() -> tensor<5xi1> {
  %0 = "tosa.const"() <{values = dense<[1.0, 2.0, 3.0, 0x7FC00000, -0.0]> : tensor<5xf32>}> : () -> tensor<5xf32>
  %1 = "tosa.const"() <{values = dense<[2.0, 2.0, 2.0, 0x7FC00000, 0.0]> : tensor<5xf32>}> : () -> tensor<5xf32>
  %y = tosa.equal %0, %1 : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  return %y : tensor<5xi1>
}

// CHECK-LABEL: @greater{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 5xbool [0, 0, 1, 0, 0]
func.func @greater() -> tensor<5xi1> {
  %0 = "tosa.const"() <{values = dense<[1.0, 2.0, 3.0, 0x7FC00000, -0.0]> : tensor<5xf32>}> : () -> tensor<5xf32>
  %1 = "tosa.const"() <{values = dense<[2.0, 2.0, 2.0, 0x7FC00000, 0.0]> : tensor<5xf32>}> : () -> tensor<5xf32>
  %y = tosa.greater %0, %1 : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  return %y : tensor<5xi1>
}

// CHECK-LABEL: @greater_equal{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 5xbool [0, 1, 1, 0, 1]
func.func @greater_equal() -> tensor<5xi1> {
  %0 = "tosa.const"() <{values = dense<[1.0, 2.0, 3.0, 0x7FC00000, -0.0]> : tensor<5xf32>}> : () -> tensor<5xf32>
  %1 = "tosa.const"() <{values = dense<[2.0, 2.0, 2.0, 0x7FC00000, 0.0]> : tensor<5xf32>}> : () -> tensor<5xf32>
  %y = tosa.greater_equal %0, %1 : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  return %y : tensor<5xi1>
}

// CHECK-LABEL: @select{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2xs32 [[1, 2], [7, 8]]
func.func @select() -> tensor<2x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[true], [false]]> : tensor<2x1xi1>}> : () -> tensor<2x1xi1>
  %1 = "tosa.const"() <{values = dense<[[1, 2]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %2 = "tosa.const"() <{values = dense<[[5, 6], [7, 8]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %y = tosa.select %0, %1, %2 : (tensor<2x1xi1>, tensor<1x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// CHECK-LABEL: @abs{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs32 [3, 0, 2147483647, 2147483647]
func.func @abs() -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<[-3, 0, 2147483647, -2147483647]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %y = tosa.abs %0 : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @bitwise_not{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [-1, -6, 127]
func.func @bitwise_not() -> tensor<3xi8> {
  %0 = "tosa.const"() <{values = dense<[0, 5, -128]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %y = tosa.bitwise_not %0 : (tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @logical_not{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xbool [1, 0]
func.func @logical_not() -> tensor<2xi1> {
  %0 = "tosa.const"() <{values = dense<[false, true]> : tensor<2xi1>}> : () -> tensor<2xi1>
  %y = tosa.logical_not %0 : (tensor<2xi1>) -> tensor<2xi1>
  return %y : tensor<2xi1>
}

// CHECK-LABEL: @clz{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs32 [32, 31, 15, 0]
func.func @clz() -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<[0, 1, 65536, -1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %y = tosa.clz %0 : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @ceil{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [2, -1, 3, inf]
func.func @ceil() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[1.25, -1.75, 3.0, 0x7F800000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.ceil %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @floor{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [1, -2, 3, nan]
func.func @floor() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[1.75, -1.25, 3.0, 0x7FC00000]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.floor %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @negate_floats{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xf32 [-1.5, inf]
func.func @negate_floats() -> tensor<2xf32> {
  %0 = "tosa.const"() <{values = dense<[1.5, 0xFF800000]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %1 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.negate %0, %1, %2 : (tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -(x - 3) - 5, clipped.
// CHECK-LABEL: @negate_zero_points{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [126, -12, -128]
func.func @negate_zero_points() -> tensor<3xi8> {
  %0 = "tosa.const"() <{values = dense<[-128, 10, 127]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %1 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<[-5]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.negate %0, %1, %2 : (tensor<3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @negate_clips_i16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs16 [32767, -5]
func.func @negate_clips_i16() -> tensor<2xi16> {
  %0 = "tosa.const"() <{values = dense<[-32768, 5]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %1 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %y = tosa.negate %0, %1, %2 : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>
  return %y : tensor<2xi16>
}

// CHECK-LABEL: @reciprocal{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [0.25, 0.33333334, inf, -inf]
func.func @reciprocal() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[4.0, 3.0, 0.0, -0.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.reciprocal %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @rsqrt{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [0.5, 0.70710677, inf, nan]
func.func @rsqrt() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[4.0, 2.0, 0.0, -1.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.rsqrt %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @exp{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [2.7182817, 0.13533528, 0, inf]
func.func @exp() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[1.0, -2.0, 0xFF800000, 100.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.exp %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @log{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [2.3025851, 0, -inf, nan]
func.func @log() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[10.0, 1.0, 0.0, -1.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.log %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @sin{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [0.84147096, 0.7568025, nan]
func.func @sin() -> tensor<3xf32> {
  %0 = "tosa.const"() <{values = dense<[1.0, -4.0, 0x7F800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.sin %0 : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @cos{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [0.5403023, -0.6536436, nan]
func.func @cos() -> tensor<3xf32> {
  %0 = "tosa.const"() <{values = dense<[1.0, -4.0, 0x7F800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.cos %0 : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @erf{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [0.5204999, -0.8427008, 1]
func.func @erf() -> tensor<3xf32> {
  %0 = "tosa.const"() <{values = dense<[0.5, -1.0, 0x7F800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.erf %0 : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @sigmoid{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [0.5, 0.8807971, 0]
func.func @sigmoid() -> tensor<3xf32> {
  %0 = "tosa.const"() <{values = dense<[0.0, 2.0, 0xFF800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.sigmoid %0 : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @tanh{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf32 [0.46211717, -0.9640276, -1]
func.func @tanh() -> tensor<3xf32> {
  %0 = "tosa.const"() <{values = dense<[0.5, -2.0, 0xFF800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.tanh %0 : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @clamp_integers{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [-3, 0, 5]
func.func @clamp_integers() -> tensor<3xi8> {
  %0 = "tosa.const"() <{values = dense<[-128, 0, 127]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %y = tosa.clamp %0 {min_val = -3 : i8, max_val = 5 : i8} : (tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @clamp_propagates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [nan, -2, 1, 3]
func.func @clamp_propagates() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[0x7FC00000, 0xFF800000, 1.0, 9.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.clamp %0 {min_val = -2.0 : f32, max_val = 3.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @clamp_ignores{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xf32 [-2, -2, 1, 3]
func.func @clamp_ignores() -> tensor<4xf32> {
  %0 = "tosa.const"() <{values = dense<[0x7FC00000, 0xFF800000, 1.0, 9.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %y = tosa.clamp %0 {min_val = -2.0 : f32, max_val = 3.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @cast_rounds_to_even_and_saturates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 6xs8 [0, 2, 2, -2, 127, -128]
func.func @cast_rounds_to_even_and_saturates() -> tensor<6xi8> {
  %0 = "tosa.const"() <{values = dense<[0.5, 1.5, 2.5, -2.5, 300.0, 0xFF800000]> : tensor<6xf32>}> : () -> tensor<6xf32>
  %y = tosa.cast %0 : (tensor<6xf32>) -> tensor<6xi8>
  return %y : tensor<6xi8>
}

// CHECK-LABEL: @cast_saturates_i32{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [2147483647, -2147483648]
func.func @cast_saturates_i32() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[3000000000.0, -3000000000.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %y = tosa.cast %0 : (tensor<2xf32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @cast_truncates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs8 [1, -128, 127]
func.func @cast_truncates() -> tensor<3xi8> {
  %0 = "tosa.const"() <{values = dense<[257, 128, -129]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %y = tosa.cast %0 : (tensor<3xi32>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @cast_extends_the_sign{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [-1, 127]
func.func @cast_extends_the_sign() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[-1, 127]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %y = tosa.cast %0 : (tensor<2xi8>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @cast_from_bool{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [1, 0]
func.func @cast_from_bool() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[true, false]> : tensor<2xi1>}> : () -> tensor<2xi1>
  %y = tosa.cast %0 : (tensor<2xi1>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @cast_to_bool{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xbool [1, 0, 1]
func.func @cast_to_bool() -> tensor<3xi1> {
  %0 = "tosa.const"() <{values = dense<[256, 0, -1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %y = tosa.cast %0 : (tensor<3xi32>) -> tensor<3xi1>
  return %y : tensor<3xi1>
}

// CHECK-LABEL: @cast_to_f16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xf16 [2048, 2052, inf]
func.func @cast_to_f16() -> tensor<3xf16> {
  %0 = "tosa.const"() <{values = dense<[2049.0, 2051.0, 70000.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.cast %0 : (tensor<3xf32>) -> tensor<3xf16>
  return %y : tensor<3xf16>
}

// CHECK-LABEL: @cast_to_bf16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xbf16 [256, 260]
func.func @cast_to_bf16() -> tensor<2xbf16> {
  %0 = "tosa.const"() <{values = dense<[257, 259]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.cast %0 : (tensor<2xi32>) -> tensor<2xbf16>
  return %y : tensor<2xbf16>
}

// CHECK-LABEL: @cast_to_f32{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xf32 [16777216, -3]
func.func @cast_to_f32() -> tensor<2xf32> {
  %0 = "tosa.const"() <{values = dense<[16777217, -3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.cast %0 : (tensor<2xi32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @identity{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs48 [-140737488355328, 140737488355327]
func.func @identity() -> tensor<2xi48> {
  %0 = "tosa.const"() <{values = dense<[-140737488355328, 140737488355327]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %y = tosa.identity %0 : (tensor<2xi48>) -> tensor<2xi48>
  return %y : tensor<2xi48>
}
