// How constants are stored, and how much a fold may add to them.

// RUN: tensorcheck opt --split-input-file --fold-constants=max-growth=5 %s | FileCheck %s --check-prefixes=CHECK,FITS
// RUN: tensorcheck opt --split-input-file --fold-constants=max-growth=4 %s | FileCheck %s --check-prefixes=CHECK,GROWS

// The operands store 2 elements and 1, and the result 8.
// CHECK-LABEL: @growth(
// FITS:  dense<[1, 2, 1, 2, 1, 2, 1, 2]>
// GROWS: tosa.tile
func.func @growth() -> tensor<8xi8> {
  %x = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %n = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %x, %n : (tensor<2xi8>, !tosa.shape<1>) -> tensor<8xi8>
  return %0 : tensor<8xi8>
}

// -----

// A splat stores one element, however large it is.
// CHECK-LABEL: @splat_result(
// CHECK-NEXT: dense<3.840000e+02> : tensor<1x64x64xf32>
// CHECK-NEXT: return
func.func @splat_result() -> tensor<1x64x64xf32> {
  %a = "tosa.const"() <{values = dense<2.0> : tensor<1x64x64xf32>}> : () -> tensor<1x64x64xf32>
  %b = "tosa.const"() <{values = dense<3.0> : tensor<1x64x64xf32>}> : () -> tensor<1x64x64xf32>
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.matmul %a, %b, %zp, %zp : (tensor<1x64x64xf32>, tensor<1x64x64xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x64x64xf32>
  return %0 : tensor<1x64x64xf32>
}

// -----

// An elementwise operator on splats never spells them out.
// CHECK-LABEL: @huge_splat(
// CHECK-NEXT: dense<-1.500000e+00> : tensor<100000x100000xf32>
// CHECK-NEXT: return
func.func @huge_splat() -> tensor<100000x100000xf32> {
  %a = "tosa.const"() <{values = dense<1.5> : tensor<100000x1xf32>}> : () -> tensor<100000x1xf32>
  %b = "tosa.const"() <{values = dense<3.0> : tensor<1x100000xf32>}> : () -> tensor<1x100000xf32>
  %0 = tosa.sub %a, %b : (tensor<100000x1xf32>, tensor<1x100000xf32>) -> tensor<100000x100000xf32>
  return %0 : tensor<100000x100000xf32>
}

// -----

// Both are little-endian: 1 and 258, then 3 and -1. A resource starts with its alignment.
// CHECK-LABEL: @hex_and_resource(
// CHECK-NEXT: dense<[4, 257]> : tensor<2xi32>
// CHECK-NEXT: return
// CHECK-NOT: dialect_resources
func.func @hex_and_resource() -> tensor<2xi32> {
  %a = "tosa.const"() <{values = dense<"0x0100000002010000"> : tensor<2xi32>}> : () -> tensor<2xi32>
  %b = "tosa.const"() <{values = dense_resource<blob> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.add %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
{-# dialect_resources: { builtin: { blob: "0x0400000003000000FFFFFFFF" } } #-}

// -----

// CHECK-LABEL: @elided_resource(
// CHECK: tosa.abs
func.func @elided_resource() -> tensor<2xi32> {
  %x = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

// Unsigned numbers extend with zeros. 2^60 + 2^36 + 1 lies just past a tie of f32, which rounding
// through f64 would lose.
// CHECK-LABEL: @types_beyond_the_specification(
// CHECK-NEXT: dense<[200, 1]> : tensor<2xi32>
// CHECK-NEXT: dense<1.15292164E+18> : tensor<f32>
func.func @types_beyond_the_specification() -> (tensor<2xi32>, tensor<f32>) {
  %a = "tosa.const"() <{values = dense<[200, 1]> : tensor<2xui8>}> : () -> tensor<2xui8>
  %b = "tosa.const"() <{values = dense<1152921573326323713> : tensor<i64>}> : () -> tensor<i64>
  %0 = tosa.cast %a : (tensor<2xui8>) -> tensor<2xi32>
  %1 = tosa.cast %b : (tensor<i64>) -> tensor<f32>
  return %0, %1 : tensor<2xi32>, tensor<f32>
}

// -----

// The stored integers of a quantized constant are not its values.
// CHECK-LABEL: @quantized(
// CHECK: tosa.add
!q = tensor<2x!quant.uniform<i8:f32, 0.5:3>>
func.func @quantized(%x: !q) -> !q {
  %c = "tosa.const"() <{values = dense<0> : tensor<2xi8>}> : () -> !q
  %0 = tosa.add %x, %c : (!q, !q) -> !q
  return %0 : !q
}
