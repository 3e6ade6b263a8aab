// Products, convolutions, normalization and reductions.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s
// RUN: tensorcheck run --backend onednn %s 2>&1 | FileCheck %s
// RUN: tensorcheck run --backend eigen %s 2>&1 | FileCheck %s
// Both printed forms read back.
// RUN: tensorcheck opt %s | tensorcheck run - 2>&1 | FileCheck %s
// RUN: tensorcheck opt --mlir-print-op-generic %s | tensorcheck run - 2>&1 | FileCheck %s

// CHECK: checked 13 assertion(s): 0 failed

func.func @products() {
  %x = stablehlo.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %v = stablehlo.constant dense<[1.0, 0.0, -1.0]> : tensor<3xf32>
  %bytes = stablehlo.constant dense<100> : tensor<3xi8>
  %0 = stablehlo.dot %x, %v : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  check.expect_eq_const %0, dense<[-2.0, -2.0]> : tensor<2xf32>
  %1 = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, HIGHEST]
      : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2xf32>
  check.expect_eq_const %1, dense<[14.0, 77.0]> : tensor<2xf32>
  %2 = stablehlo.dot_general %v, %x, contracting_dims = [0] x [1] : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2xf32>
  check.expect_eq_const %2, dense<[-2.0, -2.0]> : tensor<2xf32>
  %3 = stablehlo.dot %bytes, %bytes : (tensor<3xi8>, tensor<3xi8>) -> tensor<i32>
  check.expect_eq_const %3, dense<30000> : tensor<i32>
  return
}

func.func @convolutions() {
  %x = stablehlo.constant dense<[[[1.0], [2.0], [3.0]]]> : tensor<1x3x1xf32>
  %w = stablehlo.constant dense<[[[10.0]], [[1.0]]]> : tensor<2x1x1xf32>
  %pair = stablehlo.constant dense<[[[1.0]], [[2.0]]]> : tensor<2x1x1xf32>
  %wide = stablehlo.constant dense<[[[1.0, 2.0]]]> : tensor<1x1x2xf32>
  %both = stablehlo.constant dense<[[[3.0, 5.0]]]> : tensor<1x1x2xf32>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2], pad = [[1, 0]]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x1xf32>, tensor<2x1x1xf32>) -> tensor<1x2x1xf32>
  check.expect_eq_const %0, dense<[[[1.0], [23.0]]]> : tensor<1x2x1xf32>
  %1 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {lhs_dilate = [2], pad = [[-1, 0]]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x1xf32>, tensor<2x1x1xf32>) -> tensor<1x3x1xf32>
  check.expect_eq_const %1, dense<[[[2.0], [20.0], [3.0]]]> : tensor<1x3x1xf32>
  %2 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {rhs_dilate = [2], reverse = [true]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x3x1xf32>, tensor<2x1x1xf32>) -> tensor<1x1x1xf32>
  check.expect_eq_const %2, dense<31.0> : tensor<1x1x1xf32>
  %3 = stablehlo.convolution(%wide, %both) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x1x2xf32>, tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  check.expect_eq_const %3, dense<[[[3.0, 10.0]]]> : tensor<1x1x2xf32>
  %4 = stablehlo.convolution(%pair, %both) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {}
      {batch_group_count = 2 : i64, feature_group_count = 1 : i64} : (tensor<2x1x1xf32>, tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  check.expect_eq_const %4, dense<[[[3.0, 10.0]]]> : tensor<1x1x2xf32>
  return
}

func.func @normalization() {
  %x = stablehlo.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %scale = stablehlo.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %offset = stablehlo.constant dense<[0.0, 10.0]> : tensor<2xf32>
  %mean = stablehlo.constant dense<[1.0, 5.0]> : tensor<2xf32>
  %variance = stablehlo.constant dense<[3.0, 8.0]> : tensor<2xf32>
  %0 = "stablehlo.batch_norm_inference"(%x, %scale, %offset, %mean, %variance) <{epsilon = 1.0 : f32, feature_index = 0 : i64}>
      : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  check.expect_almost_eq_const %0, dense<[[0.0, 1.0, 2.0], [9.0, 10.0, 11.0]]> : tensor<2x3xf32>
  return
}

func.func @reductions() {
  %x = stablehlo.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  check.expect_eq_const %0, dense<[6.0, 15.0]> : tensor<2xf32>
  %1 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1, 2>, window_strides = array<i64: 1, 2>,
      padding = dense<[[0, 0], [0, 1]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %larger = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %larger : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x2xf32>
  check.expect_eq_const %1, dense<[[2.0, 3.0], [5.0, 6.0]]> : tensor<2x2xf32>
  return
}

// The body does not commute, so the first of two equal maxima wins only if the order is kept.
func.func @argmax() {
  %x = stablehlo.constant dense<[1.0, 7.0, 3.0, 7.0, 7.0]> : tensor<5xf32>
  %indices = stablehlo.iota dim = 0 : tensor<5xi32>
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %none = stablehlo.constant dense<-1> : tensor<i32>
  %0:2 = stablehlo.reduce(%x init: %lowest), (%indices init: %none) across dimensions = [0]
      : (tensor<5xf32>, tensor<5xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
    reducer(%a: tensor<f32>, %b: tensor<f32>) (%i: tensor<i32>, %j: tensor<i32>) {
      %first = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %value = stablehlo.select %first, %a, %b : tensor<i1>, tensor<f32>
      %index = stablehlo.select %first, %i, %j : tensor<i1>, tensor<i32>
      stablehlo.return %value, %index : tensor<f32>, tensor<i32>
    }
  check.expect_eq_const %0#1, dense<1> : tensor<i32>
  return
}
