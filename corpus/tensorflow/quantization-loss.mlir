// A quantization that only one program has may lose half a step, and no more. A rewrite may add one
// only if it is meant to.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/real.mlir %t/rounded.mlir --out %t | FileCheck %s
// CHECK: --narrows-to i8 allows it
// RUN: tensorcheck verify %t/real.mlir %t/rounded.mlir --out %t --narrows-to i8
// RUN: %exits 1 tensorcheck verify %t/real.mlir %t/rounded.mlir --out %t --narrows-to i16
// RUN: tensorcheck verify %t/rounded.mlir %t/real.mlir --out %t
// RUN: %exits 1 tensorcheck verify %t/real.mlir %t/saturated.mlir --out %t --narrows-to i8
// RUN: %exits 1 tensorcheck verify %t/far.mlir %t/rounded.mlir --out %t --narrows-to i8

//--- real.mlir
func.func @f() -> tensor<2xf32> {
  %x = arith.constant dense<[1.26, -20.0]> : tensor<2xf32>
  return %x : tensor<2xf32>
}

//--- far.mlir
func.func @f() -> tensor<2xf32> {
  %x = arith.constant dense<[1.24, -20.0]> : tensor<2xf32>
  return %x : tensor<2xf32>
}

//--- rounded.mlir
!q = tensor<2x!quant.uniform<i8:f32, 0.5>>
func.func @f() -> tensor<2xf32> {
  %x = arith.constant dense<[1.26, -20.0]> : tensor<2xf32>
  %q = "tfl.quantize"(%x) {qtype = !q} : (tensor<2xf32>) -> !q
  %y = "tfl.dequantize"(%q) : (!q) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

//--- saturated.mlir
!q = tensor<2x!quant.uniform<i8:f32, 0.125>>
func.func @f() -> tensor<2xf32> {
  %x = arith.constant dense<[1.26, -20.0]> : tensor<2xf32>
  %q = "tfl.quantize"(%x) {qtype = !q} : (tensor<2xf32>) -> !q
  %y = "tfl.dequantize"(%q) : (!q) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
