// Operators that move elements.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s
// RUN: tensorcheck run --backend onednn %s 2>&1 | FileCheck %s
// RUN: tensorcheck run --backend eigen %s 2>&1 | FileCheck %s
// Both printed forms read back.
// RUN: tensorcheck opt %s | tensorcheck run - 2>&1 | FileCheck %s
// RUN: tensorcheck opt --mlir-print-op-generic %s | tensorcheck run - 2>&1 | FileCheck %s

// CHECK: checked 10 assertion(s): 0 failed

func.func @movement() {
  %x = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %nine = stablehlo.constant dense<9> : tensor<i32>
  %below = stablehlo.constant dense<-4> : tensor<i32>
  %0 = stablehlo.reshape %x : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %0, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %1 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %1, dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
  %2 = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (tensor<2x3xi32>) -> tensor<3x2x2xi32>
  check.expect_eq_const %2, dense<[[[1, 4], [1, 4]], [[2, 5], [2, 5]], [[3, 6], [3, 6]]]> : tensor<3x2x2xi32>
  %3 = stablehlo.reverse %x, dims = [0, 1] : tensor<2x3xi32>
  check.expect_eq_const %3, dense<[[6, 5, 4], [3, 2, 1]]> : tensor<2x3xi32>
  %4 = stablehlo.slice %x [1:2, 0:3:2] : (tensor<2x3xi32>) -> tensor<1x2xi32>
  check.expect_eq_const %4, dense<[[4, 6]]> : tensor<1x2xi32>
  %5 = stablehlo.concatenate %x, %3, dim = 1 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x6xi32>
  check.expect_eq_const %5, dense<[[1, 2, 3, 6, 5, 4], [4, 5, 6, 3, 2, 1]]> : tensor<2x6xi32>
  %6 = stablehlo.pad %x, %nine, low = [1, -1], high = [-1, 1], interior = [0, 1] : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x5xi32>
  check.expect_eq_const %6, dense<[[9, 9, 9, 9, 9], [9, 2, 9, 3, 9]]> : tensor<2x5xi32>
  %7 = stablehlo.dynamic_slice %x, %below, %nine, sizes = [1, 2] : (tensor<2x3xi32>, tensor<i32>, tensor<i32>) -> tensor<1x2xi32>
  check.expect_eq_const %7, dense<[[2, 3]]> : tensor<1x2xi32>
  %8 = stablehlo.iota dim = 0 : tensor<3x2xf32>
  check.expect_eq_const %8, dense<[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]> : tensor<3x2xf32>
  return
}

func.func @joined_floats() {
  %x = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  check.expect_eq_const %0, dense<[1.0, 2.0, 1.0, 2.0]> : tensor<4xf32>
  return
}
