// What MLIR accepts and TOSA 1.0 does not, and other ways to write constants and types.

// RUN: tensorcheck run %s 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=NOTE < %t

// CHECK-LABEL: @open_sizes
// CHECK-NEXT{LITERAL}: result 0 = 2x1xs32 [[4], [6]]
// NOTE: note: @open_sizes is beyond TOSA 1.0: tosa.reshape with a size of -1; tosa.slice with a size of -1
func.func @open_sizes() -> tensor<?x?xi32> {
  %x = "tosa.const"() <{values = dense<"0x010000000200000003000000040000000500000006000000"> : tensor<6xi32>}> : () -> tensor<6xi32>
  %shape = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %start = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %rest = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %shape : (tensor<6xi32>, !tosa.shape<2>) -> tensor<?x2xi32>
  %1 = tosa.slice %0, %start, %rest : (tensor<?x2xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?xi32>
  return %1 : tensor<?x?xi32>
}

// CHECK-LABEL: @unsigned
// CHECK-NEXT: result 0 = 3xu8 [10, 130, 200]
// NOTE-NEXT: note: @unsigned is beyond TOSA 1.0: tosa.clamp on u8
func.func @unsigned() -> tensor<3xui8> {
  %x = "tosa.const"() <{values = dense<[0, 130, 255]> : tensor<3xui8>}> : () -> tensor<3xui8>
  %0 = tosa.clamp %x {min_val = 10 : ui8, max_val = 200 : ui8} : (tensor<3xui8>) -> tensor<3xui8>
  return %0 : tensor<3xui8>
}

// No double holds either number.
// CHECK-LABEL: @sixty_four_bits
// CHECK-NEXT: result 0 = 2xs64 [9007199254740993, 9007199254740995]
// NOTE-NEXT: note: @sixty_four_bits is beyond TOSA 1.0: tosa.clamp on s64
func.func @sixty_four_bits() -> tensor<2xi64> {
  %x = "tosa.const"() <{values = dense<[0, 9007199254740995]> : tensor<2xi64>}> : () -> tensor<2xi64>
  %0 = tosa.clamp %x {min_val = 9007199254740993 : i64, max_val = 9223372036854775807 : i64} : (tensor<2xi64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: @more_casts
// CHECK-NEXT: result 0 = 3xf32 [0, 1, 1]
// NOTE-NEXT: note: @more_casts is beyond TOSA 1.0: tosa.cast from bool to f32; tosa.cast from f32 to bool
func.func @more_casts() -> tensor<3xf32> {
  %x = "tosa.const"() <{values = dense_resource<reals> : tensor<3xf32>}> : () -> tensor<3xf32>
  %0 = tosa.cast %x : (tensor<3xf32>) -> tensor<3xi1>
  %1 = tosa.cast %0 : (tensor<3xi1>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// Within the specification: 3 * -8 + 5 * 7 + 100.
// CHECK-LABEL: @quantized_input_and_4_bit_weights
// CHECK-NEXT{LITERAL}: result 0 = 1x1x1x1xs32 [[[[111]]]]
// NOTE-NEXT: ran on reference:
func.func @quantized_input_and_4_bit_weights() -> tensor<1x1x1x1xi32> {
  %x = "tosa.const"() <{value = dense<[[[[3, 5]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2x!quant.uniform<i8:f32, 0.5>>
  %w = "tosa.const"() <{value = dense<[[[[-8, 7]]]]> : tensor<1x1x1x2xi4>}> : () -> tensor<1x1x1x2xi4>
  %b = arith.constant dense<100> : tensor<1xi32>
  %0 = tosa.conv2d %x, %w, %b {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x2x!quant.uniform<i8:f32, 0.5>>, tensor<1x1x1x2xi4>, tensor<1xi32>) -> tensor<1x1x1x1xi32>
  return %0 : tensor<1x1x1x1xi32>
}

{-# dialect_resources: { builtin: { reals: "0x04000000000000000000803E000080BF" } } #-}
