// As in IEEE 754's maximum and minimum, -0 is below +0 in either order. A division shows the sign.

// RUN: tensorcheck run %s

func.func @main() {
  %a = stablehlo.constant dense<[-0.0, 0.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[0.0, -0.0]> : tensor<2xf32>
  %one = stablehlo.constant dense<1.0> : tensor<2xf32>
  %larger = stablehlo.maximum %a, %b : tensor<2xf32>
  %smaller = stablehlo.minimum %a, %b : tensor<2xf32>
  %up = stablehlo.divide %one, %larger : tensor<2xf32>
  %down = stablehlo.divide %one, %smaller : tensor<2xf32>
  check.expect_eq_const %up, dense<0x7F800000> : tensor<2xf32>
  check.expect_eq_const %down, dense<0xFF800000> : tensor<2xf32>
  return
}
