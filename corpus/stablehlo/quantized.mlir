// RUN: tensorcheck run %s 2>&1 | FileCheck %s
// RUN: tensorcheck opt --fold-constants %s | tensorcheck run - 2>&1 | FileCheck %s

!halves = tensor<4x!quant.uniform<i8:f32, 0.5:1>>
!ones = tensor<4x!quant.uniform<i8:f32, 1.0>>

// CHECK: checked 3 assertion(s): 0 failed
func.func @main() {
  // The zero point is added before a tie goes to even: 0.5 + 1 gives 2, and 1.5 + 1 gives 2.
  %x = stablehlo.constant dense<[0.25, 0.75, -1.0, 100.0]> : tensor<4xf32>
  %q = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> !halves
  %back = stablehlo.uniform_dequantize %q : (!halves) -> tensor<4xf32>
  check.expect_eq_const %back, dense<[0.5, 0.5, -1.0, 63.0]> : tensor<4xf32>
  %sum = stablehlo.add %q, %q : (!halves, !halves) -> !ones
  %real = stablehlo.uniform_dequantize %sum : (!ones) -> tensor<4xf32>
  check.expect_eq_const %real, dense<[1.0, 1.0, -2.0, 126.0]> : tensor<4xf32>
  %cast = "quantfork.qcast"(%x) : (tensor<4xf32>) -> !halves
  %restored = "quantfork.dcast"(%cast) : (!halves) -> tensor<4xf32>
  check.expect_eq %restored, %back : tensor<4xf32>
  return
}
