// Known answers for rescale and table. The expected values follow from the pseudocode of TOSA 1.0.1, and
// were not taken from tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck opt %s --mlir-print-op-generic | tensorcheck run - | FileCheck %s
// RUN: tensorcheck verify %s --optimizer builtin --out %t | FileCheck %s --check-prefix=FOLDED
// FOLDED: 10 passed, 0 failed, 0 unsupported, 0 undetermined

// x / 4 + 3, with ties going up.
// CHECK-LABEL: @rescale{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 7xs8 [3, 4, 2, 3, 4, 127, -128]
func.func @rescale() -> tensor<7xi8> {
  %0 = "tosa.const"() <{values = dense<[1, 5, -3, -2, 2, 1000, -1000]> : tensor<7xi32>}> : () -> tensor<7xi32>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[32]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<7xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<7xi8>
  return %y : tensor<7xi8>
}

// Rounding twice takes 1 / 4 to 1 and -2 / 4 to -1.
// CHECK-LABEL: @rescale_double_round{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 7xs8 [4, 5, 2, 2, 4, 127, -128]
func.func @rescale_double_round() -> tensor<7xi8> {
  %0 = "tosa.const"() <{values = dense<[1, 5, -3, -2, 2, 1000, -1000]> : tensor<7xi32>}> : () -> tensor<7xi32>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[32]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<7xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<7xi8>
  return %y : tensor<7xi8>
}

// CHECK-LABEL: @rescale_inexact_round{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs8 [3, 4, 2, 28]
func.func @rescale_inexact_round() -> tensor<4xi8> {
  %0 = "tosa.const"() <{values = dense<[1, 5, -3, 100]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[32]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = INEXACT_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @rescale_per_channel{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2xs32 [[24, 70], [-169, 549]]
func.func @rescale_per_channel() -> tensor<2x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[10, 10], [-128, 127]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
  %1 = "tosa.const"() <{values = dense<[1500000000, 1100000000]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<[30, 28]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %3 = "tosa.const"() <{values = dense<[-7]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (tensor<2x2xi8>, tensor<2xi32>, tensor<2xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// CHECK-LABEL: @rescale_from_48_bits{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [20480000, -20480000]
func.func @rescale_from_48_bits() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[1099511627776, -1099511640121]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %1 = "tosa.const"() <{values = dense<[20000]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %2 = "tosa.const"() <{values = dense<[30]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi48>}> : () -> tensor<1xi48>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// The zero point, too, is read as unsigned: 128.
// CHECK-LABEL: @rescale_unsigned_input{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs8 [-128, -1, 0, 127]
func.func @rescale_unsigned_input() -> tensor<4xi8> {
  %0 = "tosa.const"() <{values = dense<[0, 127, -128, -1]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[30]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[-128]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @rescale_unsigned_output{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs8 [0, 127, -28, -1]
func.func @rescale_unsigned_output() -> tensor<4xi8> {
  %0 = "tosa.const"() <{values = dense<[-300, -1, 100, 300]> : tensor<4xi16>}> : () -> tensor<4xi16>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[30]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<[-128]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = true} : (tensor<4xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @rescale_unsigned_i16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs16 [-32768, 0, 32767]
func.func @rescale_unsigned_i16() -> tensor<3xi16> {
  %0 = "tosa.const"() <{values = dense<[0, -32768, -1]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %1 = "tosa.const"() <{values = dense<[1073741824]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<[30]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[-32768]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<3xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<3xi16>
  return %y : tensor<3xi16>
}

// CHECK-LABEL: @table{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4xs8 [-117, -26, 11, 102]
func.func @table() -> tensor<4xi8> {
  %0 = "tosa.const"() <{values = dense<[-128, -1, 0, 127]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %1 = "tosa.const"() <{values = dense<[-117, -80, -43, -6, 31, 68, 105, -114, -77, -40, -3, 34, 71, 108, -111, -74, -37, 0, 37, 74, 111, -108, -71, -34, 3, 40, 77, 114, -105, -68, -31, 6, 43, 80, 117, -102, -65, -28, 9, 46, 83, 120, -99, -62, -25, 12, 49, 86, 123, -96, -59, -22, 15, 52, 89, 126, -93, -56, -19, 18, 55, 92, -127, -90, -53, -16, 21, 58, 95, -124, -87, -50, -13, 24, 61, 98, -121, -84, -47, -10, 27, 64, 101, -118, -81, -44, -7, 30, 67, 104, -115, -78, -41, -4, 33, 70, 107, -112, -75, -38, -1, 36, 73, 110, -109, -72, -35, 2, 39, 76, 113, -106, -69, -32, 5, 42, 79, 116, -103, -66, -29, 8, 45, 82, 119, -100, -63, -26, 11, 48, 85, 122, -97, -60, -23, 14, 51, 88, 125, -94, -57, -20, 17, 54, 91, -128, -91, -54, -17, 20, 57, 94, -125, -88, -51, -14, 23, 60, 97, -122, -85, -48, -11, 26, 63, 100, -119, -82, -45, -8, 29, 66, 103, -116, -79, -42, -5, 32, 69, 106, -113, -76, -39, -2, 35, 72, 109, -110, -73, -36, 1, 38, 75, 112, -107, -70, -33, 4, 41, 78, 115, -104, -67, -30, 7, 44, 81, 118, -101, -64, -27, 10, 47, 84, 121, -98, -61, -24, 13, 50, 87, 124, -95, -58, -21, 16, 53, 90, 127, -92, -55, -18, 19, 56, 93, -126, -89, -52, -15, 22, 59, 96, -123, -86, -49, -12, 25, 62, 99, -120, -83, -46, -9, 28, 65, 102]> : tensor<256xi8>}> : () -> tensor<256xi8>
  %y = tosa.table %0, %1 : (tensor<4xi8>, tensor<256xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @table_interpolates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 5xs32 [-5120, 2662, 2688, 1448, 1324]
func.func @table_interpolates() -> tensor<5xi32> {
  %0 = "tosa.const"() <{values = dense<[-32768, -1, 0, 200, 32767]> : tensor<5xi16>}> : () -> tensor<5xi16>
  %1 = "tosa.const"() <{values = dense<[-40, -39, -36, -31, -24, -15, -4, 9, 24, 41, -37, -16, 7, 32, -38, -9, 22, 55, -7, 30, -28, 13, 56, 4, 51, 3, 54, 10, -32, 25, -13, 48, 14, -18, 49, 21, -5, -29, 46, 26, 8, -8, -22, -34, 53, 45, 39, 35, 33, 33, 35, 39, 45, 53, -34, -22, -8, 8, 26, 46, -29, -5, 21, 49, -18, 14, 48, -13, 25, -32, 10, 54, 3, 51, 4, 56, 13, -28, 30, -7, 55, 22, -9, -38, 32, 7, -16, -37, 41, 24, 9, -4, -15, -24, -31, -36, -39, -40, -39, -36, -31, -24, -15, -4, 9, 24, 41, -37, -16, 7, 32, -38, -9, 22, 55, -7, 30, -28, 13, 56, 4, 51, 3, 54, 10, -32, 25, -13, 48, 14, -18, 49, 21, -5, -29, 46, 26, 8, -8, -22, -34, 53, 45, 39, 35, 33, 33, 35, 39, 45, 53, -34, -22, -8, 8, 26, 46, -29, -5, 21, 49, -18, 14, 48, -13, 25, -32, 10, 54, 3, 51, 4, 56, 13, -28, 30, -7, 55, 22, -9, -38, 32, 7, -16, -37, 41, 24, 9, -4, -15, -24, -31, -36, -39, -40, -39, -36, -31, -24, -15, -4, 9, 24, 41, -37, -16, 7, 32, -38, -9, 22, 55, -7, 30, -28, 13, 56, 4, 51, 3, 54, 10, -32, 25, -13, 48, 14, -18, 49, 21, -5, -29, 46, 26, 8, -8, -22, -34, 53, 45, 39, 35, 33, 33, 35, 39, 45, 53, -34, -22, -8, 8, 26, 46, -29, -5, 21, 49, -18, 14, 48, -13, 25, -32, 10, 54, 3, 51, 4, 56, 13, -28, 30, -7, 55, 22, -9, -38, 32, 7, -16, -37, 41, 24, 9, -4, -15, -24, -31, -36, -39, -40, -39, -36, -31, -24, -15, -4, 9, 24, 41, -37, -16, 7, 32, -38, -9, 22, 55, -7, 30, -28, 13, 56, 4, 51, 3, 54, 10, -32, 25, -13, 48, 14, -18, 49, 21, -5, -29, 46, 26, 8, -8, -22, -34, 53, 45, 39, 35, 33, 33, 35, 39, 45, 53, -34, -22, -8, 8, 26, 46, -29, -5, 21, 49, -18, 14, 48, -13, 25, -32, 10, 54, 3, 51, 4, 56, 13, -28, 30, -7, 55, 22, -9, -38, 32, 7, -16, -37, 41, 24, 9, -4, -15, -24, -31, -36, -39, -40, -39, -36, -31, -24, -15, -4, 9, 24, 41, -37, -16, 7, 32, -38, -9, 22, 55, -7, 30, -28, 13, 56, 4, 51, 3, 54, 10, -32, 25, -13, 48, 14, -18, 49, 21, -5, -29, 46, 26, 8, -8, -22, -34, 53, 45, 39, 35, 33, 33, 35, 39, 45, 53, -34, -22, -8, 8, 26, 46, -29, -5, 21, 49, -18, 14, 48, -13, 25, -32, 10, 54, 3, 51, 4, 56, 13, -28, 30, -7, 55, 22, -9, -38, 32, 7, -16, -37, 41, 24, 9, -4, -15, -24, -31, -36, -39, -40, -39, -36, -31, -24, -15, -4, 9, 24, 41, -37, -16, 7, 32, -38, -9, 22, 55, -7, 30, -28, 13, 56, 4, 51, 3, 54, 10]> : tensor<513xi16>}> : () -> tensor<513xi16>
  %y = tosa.table %0, %1 : (tensor<5xi16>, tensor<513xi16>) -> tensor<5xi32>
  return %y : tensor<5xi32>
}
