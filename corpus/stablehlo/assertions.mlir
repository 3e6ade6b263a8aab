// A failed assertion is named with its place, and the status is 1.

// RUN: %exits 1 tensorcheck run %s 2>&1 > %t | FileCheck %s --implicit-check-not=failed:

func.func private @one() -> tensor<2xf32> {
  %0 = stablehlo.constant dense<1.0> : tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func @main() {
  %one = call @one() : () -> tensor<2xf32>
  %three_ulps = stablehlo.constant dense<[0x3F800000, 0x3F800003]> : tensor<2xf32>
  %four_ulps = stablehlo.constant dense<[0x3F800000, 0x3F800004]> : tensor<2xf32>
  %nan = stablehlo.constant dense<0x7FC00000> : tensor<f32>
  stablehlo.custom_call @check.expect_close(%one, %three_ulps) : (tensor<2xf32>, tensor<2xf32>) -> ()
  // CHECK: failed: {{.*}}assertions.mlir:[[@LINE+1]]:3: 'stablehlo.custom_call': element [1] is 1, expected 1.0000005 at a distance of 0 to 3 ulp; 1 of 2 differ
  stablehlo.custom_call @check.expect_close(%one, %four_ulps) : (tensor<2xf32>, tensor<2xf32>) -> ()
  check.expect_close %one, %four_ulps, max_ulp_difference = 4 : tensor<2xf32>, tensor<2xf32>
  // CHECK: failed: {{.*}}:[[@LINE+1]]:3: 'check.expect_eq'
  check.expect_eq %one, %three_ulps : tensor<2xf32>
  // CHECK: failed: {{.*}}:[[@LINE+1]]:3: 'check.expect_almost_eq_const': {{.*}} within 0.0001; 2 of 2
  check.expect_almost_eq_const %one, dense<1.0005> : tensor<2xf32>
  check.expect_almost_eq_const %one, dense<1.0005> : tensor<2xf32>, tolerance = 0.001
  %near = stablehlo.custom_call @check.eq(%one, %four_ulps) : (tensor<2xf32>, tensor<2xf32>) -> tensor<i1>
  check.expect_eq_const %near, dense<true> : tensor<i1>
  check.expect_almost_eq %nan, %nan : tensor<f32>
  // CHECK: failed: {{.*}}:[[@LINE+1]]:3: 'check.expect_eq'
  check.expect_eq %nan, %nan : tensor<f32>
  return
}

// In ascending order and in f32, the 1 is lost.
func.func @order_of_summation() {
  %x = stablehlo.constant dense<[16777216.0, 1.0, -16777216.0]> : tensor<3xf32>
  %ones = stablehlo.constant dense<1.0> : tensor<3xf32>
  %0 = stablehlo.dot %x, %ones : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
  check.expect_eq_const %0, dense<0.0> : tensor<f32>
  return
}

// CHECK: checked 11 assertion(s): 4 failed
