// Each elementwise operator, on values worked out from its definition.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s
// RUN: tensorcheck run --backend onednn %s 2>&1 | FileCheck %s
// RUN: tensorcheck run --backend eigen %s 2>&1 | FileCheck %s
// Both printed forms read back.
// RUN: tensorcheck opt %s | tensorcheck run - 2>&1 | FileCheck %s
// RUN: tensorcheck opt --mlir-print-op-generic %s | tensorcheck run - 2>&1 | FileCheck %s

// CHECK: checked 44 assertion(s): 0 failed

func.func @floats() {
  %a = stablehlo.constant dense<[-2.5, 0.5, 4.0]> : tensor<3xf32>
  %b = stablehlo.constant dense<[2.0, 0.25, -8.0]> : tensor<3xf32>
  %p = stablehlo.constant dense<[1.0, 4.0, 0.25]> : tensor<3xf32>
  %low = stablehlo.constant dense<0.0> : tensor<f32>
  %high = stablehlo.constant dense<1.0> : tensor<f32>
  %0 = stablehlo.abs %a : tensor<3xf32>
  check.expect_eq_const %0, dense<[2.5, 0.5, 4.0]> : tensor<3xf32>
  %1 = stablehlo.add %a, %b : tensor<3xf32>
  check.expect_eq_const %1, dense<[-0.5, 0.75, -4.0]> : tensor<3xf32>
  %2 = stablehlo.subtract %a, %b : tensor<3xf32>
  check.expect_eq_const %2, dense<[-4.5, 0.25, 12.0]> : tensor<3xf32>
  %3 = stablehlo.multiply %a, %b : tensor<3xf32>
  check.expect_eq_const %3, dense<[-5.0, 0.125, -32.0]> : tensor<3xf32>
  %4 = stablehlo.divide %a, %b : tensor<3xf32>
  check.expect_eq_const %4, dense<[-1.25, 2.0, -0.5]> : tensor<3xf32>
  %5 = stablehlo.remainder %a, %b : tensor<3xf32>
  check.expect_eq_const %5, dense<[-0.5, 0.0, 4.0]> : tensor<3xf32>
  %6 = stablehlo.maximum %a, %b : tensor<3xf32>
  check.expect_eq_const %6, dense<[2.0, 0.5, 4.0]> : tensor<3xf32>
  %7 = stablehlo.minimum %a, %b : tensor<3xf32>
  check.expect_eq_const %7, dense<[-2.5, 0.25, -8.0]> : tensor<3xf32>
  %8 = stablehlo.negate %a : tensor<3xf32>
  check.expect_eq_const %8, dense<[2.5, -0.5, -4.0]> : tensor<3xf32>
  %9 = stablehlo.sign %a : tensor<3xf32>
  check.expect_eq_const %9, dense<[-1.0, 1.0, 1.0]> : tensor<3xf32>
  %10 = stablehlo.floor %a : tensor<3xf32>
  check.expect_eq_const %10, dense<[-3.0, 0.0, 4.0]> : tensor<3xf32>
  %11 = stablehlo.ceil %a : tensor<3xf32>
  check.expect_eq_const %11, dense<[-2.0, 1.0, 4.0]> : tensor<3xf32>
  %12 = stablehlo.round_nearest_even %a : tensor<3xf32>
  check.expect_eq_const %12, dense<[-2.0, 0.0, 4.0]> : tensor<3xf32>
  %13 = stablehlo.power %p, %a : tensor<3xf32>
  check.expect_almost_eq_const %13, dense<[1.0, 2.0, 0.00390625]> : tensor<3xf32>
  %14 = stablehlo.sqrt %p : tensor<3xf32>
  check.expect_almost_eq_const %14, dense<[1.0, 2.0, 0.5]> : tensor<3xf32>
  %15 = stablehlo.rsqrt %p : tensor<3xf32>
  check.expect_almost_eq_const %15, dense<[1.0, 0.5, 2.0]> : tensor<3xf32>
  %16 = stablehlo.log %p : tensor<3xf32>
  check.expect_almost_eq_const %16, dense<[0.0, 1.38629, -1.38629]> : tensor<3xf32>
  %17 = stablehlo.exponential %a : tensor<3xf32>
  check.expect_almost_eq_const %17, dense<[0.082085, 1.648721, 54.59815]> : tensor<3xf32>
  %18 = stablehlo.tanh %a : tensor<3xf32>
  check.expect_almost_eq_const %18, dense<[-0.986614, 0.462117, 0.999329]> : tensor<3xf32>
  %19 = stablehlo.logistic %a : tensor<3xf32>
  check.expect_almost_eq_const %19, dense<[0.075858, 0.622459, 0.982014]> : tensor<3xf32>
  %20 = stablehlo.sine %a : tensor<3xf32>
  check.expect_almost_eq_const %20, dense<[-0.598472, 0.479426, -0.756802]> : tensor<3xf32>
  %21 = stablehlo.cosine %a : tensor<3xf32>
  check.expect_almost_eq_const %21, dense<[-0.801144, 0.877583, -0.653644]> : tensor<3xf32>
  %22 = stablehlo.clamp %low, %a, %high : (tensor<f32>, tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  check.expect_eq_const %22, dense<[0.0, 0.5, 1.0]> : tensor<3xf32>
  %23 = stablehlo.clamp %b, %a, %p : tensor<3xf32>
  check.expect_eq_const %23, dense<[1.0, 0.5, 0.25]> : tensor<3xf32>
  %24 = stablehlo.compare GT, %a, %b, FLOAT : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %24, dense<[false, true, true]> : tensor<3xi1>
  %25 = stablehlo.select %24, %a, %b : tensor<3xi1>, tensor<3xf32>
  check.expect_eq_const %25, dense<[2.0, 0.5, 4.0]> : tensor<3xf32>
  return
}

func.func @edges_of_floats() {
  %a = stablehlo.constant dense<[0x7FC00000, 0xFF800000, 1.0e+30]> : tensor<3xf32>
  %b = stablehlo.constant dense<[-1.75, 2.75, -0.5]> : tensor<3xf32>
  %seven = stablehlo.constant dense<7.0> : tensor<3xf32>
  %huge = stablehlo.constant dense<[16777216.0, 1099511627776.0, -8.0]> : tensor<3xf32>
  %0 = stablehlo.is_finite %a : (tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %0, dense<[false, false, true]> : tensor<3xi1>
  %1 = stablehlo.compare NE, %a, %a : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %1, dense<[true, false, false]> : tensor<3xi1>
  %2 = stablehlo.convert %b : (tensor<3xf32>) -> tensor<3xi32>
  check.expect_eq_const %2, dense<[-1, 2, 0]> : tensor<3xi32>
  %3 = stablehlo.convert %b : (tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %3, dense<true> : tensor<3xi1>
  %4 = stablehlo.remainder %huge, %seven : tensor<3xf32>
  check.expect_eq_const %4, dense<[1.0, 2.0, -1.0]> : tensor<3xf32>
  return
}

func.func @integers() {
  %a = stablehlo.constant dense<[-7, 7, 2147483647]> : tensor<3xi32>
  %b = stablehlo.constant dense<[2, -2, 1]> : tensor<3xi32>
  %base = stablehlo.constant dense<[-1, 2, 3]> : tensor<3xi32>
  %exponent = stablehlo.constant dense<[-3, -1, 21]> : tensor<3xi32>
  %0 = stablehlo.divide %a, %b : tensor<3xi32>
  check.expect_eq_const %0, dense<[-3, -3, 2147483647]> : tensor<3xi32>
  %1 = stablehlo.remainder %a, %b : tensor<3xi32>
  check.expect_eq_const %1, dense<[-1, 1, 0]> : tensor<3xi32>
  %2 = stablehlo.add %a, %b : tensor<3xi32>
  check.expect_eq_const %2, dense<[-5, 5, -2147483648]> : tensor<3xi32>
  %3 = stablehlo.and %a, %b : tensor<3xi32>
  check.expect_eq_const %3, dense<[0, 6, 1]> : tensor<3xi32>
  %4 = stablehlo.or %a, %b : tensor<3xi32>
  check.expect_eq_const %4, dense<[-5, -1, 2147483647]> : tensor<3xi32>
  %5 = stablehlo.xor %a, %b : tensor<3xi32>
  check.expect_eq_const %5, dense<[-5, -7, 2147483646]> : tensor<3xi32>
  %6 = stablehlo.not %b : tensor<3xi32>
  check.expect_eq_const %6, dense<[-3, 1, -2]> : tensor<3xi32>
  %7 = stablehlo.power %base, %exponent : tensor<3xi32>
  check.expect_eq_const %7, dense<[-1, 0, 1870418611]> : tensor<3xi32>
  return
}

func.func @booleans() {
  %a = stablehlo.constant dense<[true, true, false]> : tensor<3xi1>
  %b = stablehlo.constant dense<"0x010000"> : tensor<3xi1>
  %0 = stablehlo.add %a, %b : tensor<3xi1>
  check.expect_eq_const %0, dense<[true, true, false]> : tensor<3xi1>
  %1 = stablehlo.multiply %a, %b : tensor<3xi1>
  check.expect_eq_const %1, dense<[true, false, false]> : tensor<3xi1>
  %2 = stablehlo.xor %a, %b : tensor<3xi1>
  check.expect_eq_const %2, dense<[false, true, false]> : tensor<3xi1>
  %3 = stablehlo.not %b : tensor<3xi1>
  check.expect_eq_const %3, dense<[false, true, true]> : tensor<3xi1>
  return
}

func.func @narrower() {
  %a = stablehlo.constant dense<[1.5, 257.0]> : tensor<2xf32>
  %0 = stablehlo.convert %a : (tensor<2xf32>) -> tensor<2xbf16>
  check.expect_eq_const %0, dense<[1.5, 256.0]> : tensor<2xbf16>
  return
}
