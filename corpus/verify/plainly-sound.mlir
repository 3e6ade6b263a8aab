// Sound rewrites whose bounds say little, or whose overflows move.

// RUN: split-file %s %t
// RUN: tensorcheck verify %t/before.mlir %t/after.mlir --out %t --cases 600 | FileCheck %s
// CHECK: 8 passed, 0 failed, 0 unsupported, 0 undetermined

//--- before.mlir

func.func @folds_a_logarithm() -> tensor<2xbf16> {
  %c = "tosa.const"() <{values = dense<1.0> : tensor<2xbf16>}> : () -> tensor<2xbf16>
  %y = tosa.log %c : (tensor<2xbf16>) -> tensor<2xbf16>
  return %y : tensor<2xbf16>
}

func.func @folds_a_long_sum() -> tensor<bf16> {
  %c = stablehlo.constant dense<0.5> : tensor<4096xbf16>
  %y0 = stablehlo.constant dense<0.0> : tensor<bf16>
  %y = stablehlo.reduce(%c init: %y0) applies stablehlo.add across dimensions = [0] : (tensor<4096xbf16>, tensor<bf16>) -> tensor<bf16>
  return %y : tensor<bf16>
}

func.func @merges_constants_that_cancel(%x: tensor<64xf32>) -> tensor<64xf32> {
  %p = "tosa.const"() <{values = dense<1.7000002> : tensor<64xf32>}> : () -> tensor<64xf32>
  %q = "tosa.const"() <{values = dense<1.0> : tensor<64xf32>}> : () -> tensor<64xf32>
  %r = "tosa.const"() <{values = dense<-2.75> : tensor<64xf32>}> : () -> tensor<64xf32>
  %s = tosa.add %x, %p : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %t = tosa.add %s, %q : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  %y = tosa.add %t, %r : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @masks_what_was_undefined(%x: tensor<8xf32>, %c: tensor<8xi1>) -> (tensor<8xi1>, tensor<8xi1>) {
  %p = tosa.pow %x, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %g = tosa.greater %p, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  %no = "tosa.const"() <{values = dense<false> : tensor<8xi1>}> : () -> tensor<8xi1>
  %y = tosa.select %c, %g, %no : (tensor<8xi1>, tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  %z = tosa.logical_or %g, %g : (tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  return %y, %z : tensor<8xi1>, tensor<8xi1>
}

func.func @drops_a_product_of_one(%x: tensor<64xbf16>) -> tensor<1xbf16> {
  %s = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<64xbf16>) -> tensor<1xbf16>
  %y = tosa.reduce_product %s {axis = 0 : i32} : (tensor<1xbf16>) -> tensor<1xbf16>
  return %y : tensor<1xbf16>
}

func.func @reorders_past_an_overflow(%a: tensor<64xf16>, %b: tensor<64xf16>, %c: tensor<64xf16>) -> tensor<64xf16> {
  %s = stablehlo.add %a, %b : tensor<64xf16>
  %y = stablehlo.add %s, %c : tensor<64xf16>
  return %y : tensor<64xf16>
}

func.func @reorders_products(%a: tensor<64xf16>, %b: tensor<64xf16>, %c: tensor<64xf16>) -> tensor<64xf16> {
  %s = stablehlo.multiply %a, %b : tensor<64xf16>
  %y = stablehlo.multiply %s, %c : tensor<64xf16>
  return %y : tensor<64xf16>
}

func.func @widens_past_an_overflow(%a: tensor<64xf16>, %b: tensor<64xf16>, %c: tensor<64xf16>) -> tensor<64xf16> {
  %p = stablehlo.multiply %a, %b : tensor<64xf16>
  %y = stablehlo.add %p, %c : tensor<64xf16>
  return %y : tensor<64xf16>
}

//--- after.mlir

func.func @folds_a_logarithm() -> tensor<2xbf16> {
  %y = "tosa.const"() <{values = dense<0.0> : tensor<2xbf16>}> : () -> tensor<2xbf16>
  return %y : tensor<2xbf16>
}

func.func @folds_a_long_sum() -> tensor<bf16> {
  %y = stablehlo.constant dense<2048.0> : tensor<bf16>
  return %y : tensor<bf16>
}

func.func @merges_constants_that_cancel(%x: tensor<64xf32>) -> tensor<64xf32> {
  %p = "tosa.const"() <{values = dense<-0.04999971389770508> : tensor<64xf32>}> : () -> tensor<64xf32>
  %y = tosa.add %x, %p : (tensor<64xf32>, tensor<64xf32>) -> tensor<64xf32>
  return %y : tensor<64xf32>
}

func.func @masks_what_was_undefined(%x: tensor<8xf32>, %c: tensor<8xi1>) -> (tensor<8xi1>, tensor<8xi1>) {
  %p = tosa.pow %x, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %g = tosa.greater %p, %x : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  %y = tosa.logical_and %c, %g : (tensor<8xi1>, tensor<8xi1>) -> tensor<8xi1>
  return %y, %g : tensor<8xi1>, tensor<8xi1>
}

func.func @drops_a_product_of_one(%x: tensor<64xbf16>) -> tensor<1xbf16> {
  %y = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<64xbf16>) -> tensor<1xbf16>
  return %y : tensor<1xbf16>
}

func.func @reorders_past_an_overflow(%a: tensor<64xf16>, %b: tensor<64xf16>, %c: tensor<64xf16>) -> tensor<64xf16> {
  %s = stablehlo.add %b, %c : tensor<64xf16>
  %y = stablehlo.add %a, %s : tensor<64xf16>
  return %y : tensor<64xf16>
}

func.func @reorders_products(%a: tensor<64xf16>, %b: tensor<64xf16>, %c: tensor<64xf16>) -> tensor<64xf16> {
  %s = stablehlo.multiply %b, %c : tensor<64xf16>
  %y = stablehlo.multiply %a, %s : tensor<64xf16>
  return %y : tensor<64xf16>
}

func.func @widens_past_an_overflow(%a: tensor<64xf16>, %b: tensor<64xf16>, %c: tensor<64xf16>) -> tensor<64xf16> {
  %u = stablehlo.convert %a : (tensor<64xf16>) -> tensor<64xf32>
  %v = stablehlo.convert %b : (tensor<64xf16>) -> tensor<64xf32>
  %w = stablehlo.convert %c : (tensor<64xf16>) -> tensor<64xf32>
  %p = stablehlo.multiply %u, %v : tensor<64xf32>
  %s = stablehlo.add %p, %w : tensor<64xf32>
  %y = stablehlo.convert %s : (tensor<64xf32>) -> tensor<64xf16>
  return %y : tensor<64xf16>
}
