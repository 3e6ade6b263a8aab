// Known answers of linalg.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s --implicit-check-not=warning

// CHECK-LABEL: @named
func.func @named() -> (tensor<3x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %v = arith.constant dense<[10, 20]> : tensor<2xi32>
  %e = tensor.empty() : tensor<3x2xi32>
  %s = tensor.empty() : tensor<2x2xi32>
  %0 = linalg.transpose ins(%m : tensor<2x3xi32>) outs(%e : tensor<3x2xi32>) permutation = [1, 0]
  // CHECK-NEXT{LITERAL}: [[1, 4], [2, 5], [3, 6]]
  %1 = linalg.fill ins(%nine : i32) outs(%s : tensor<2x2xi32>) -> tensor<2x2xi32>
  // CHECK-NEXT{LITERAL}: [[9, 9], [9, 9]]
  %2 = linalg.matmul ins(%m, %0 : tensor<2x3xi32>, tensor<3x2xi32>) outs(%1 : tensor<2x2xi32>) -> tensor<2x2xi32>
  // CHECK-NEXT{LITERAL}: [[23, 41], [41, 86]]
  %3 = linalg.broadcast ins(%v : tensor<2xi32>) outs(%m : tensor<2x3xi32>) dimensions = [1]
  // CHECK-NEXT{LITERAL}: [[10, 10, 10], [20, 20, 20]]
  %4 = linalg.map { arith.subi } ins(%3, %m : tensor<2x3xi32>, tensor<2x3xi32>) outs(%m : tensor<2x3xi32>)
  // CHECK-NEXT{LITERAL}: [[9, 8, 7], [16, 15, 14]]
  %5 = linalg.reduce { arith.muli } ins(%m : tensor<2x3xi32>) outs(%v : tensor<2xi32>) dimensions = [1]
  // CHECK-NEXT: [60, 2400]
  return %0, %1, %2, %3, %4, %5 : tensor<3x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2xi32>
}

// CHECK-LABEL: @windows
func.func @windows() -> (tensor<1x2x1xi32>, tensor<1x2x1xi32>) {
  %x = arith.constant dense<[[[1], [2], [3], [4], [5], [-6]]]> : tensor<1x6x1xi32>
  %w = arith.constant dense<[[[1]], [[10]]]> : tensor<2x1x1xi32>
  %k = tensor.empty() : tensor<2xi32>
  %z = arith.constant dense<0> : tensor<1x2x1xi32>
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<3> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%x, %w : tensor<1x6x1xi32>, tensor<2x1x1xi32>) outs(%z : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  // CHECK-NEXT{LITERAL}: [[[31], [-56]]]
  %1 = linalg.pooling_nwc_max_unsigned {strides = dense<4> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%x, %k : tensor<1x6x1xi32>, tensor<2xi32>) outs(%z : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  // CHECK-NEXT{LITERAL}: [[[2], [-6]]]
  return %0, %1 : tensor<1x2x1xi32>, tensor<1x2x1xi32>
}

// CHECK-LABEL: @bodies
func.func @bodies() -> (tensor<2x3xi32>, tensor<2xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %v = arith.constant dense<[10, 20]> : tensor<2xi32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, 2 - j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%m : tensor<2x3xi32>) outs(%m : tensor<2x3xi32>) {
  ^bb0(%x: i32, %y: i32):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i32
    %odd = arith.trunci %n : i32 to i1
    %r = scf.if %odd -> i32 {
      %q = arith.divsi %nine, %n : i32
      scf.yield %q : i32
    } else {
      scf.yield %x : i32
    }
    linalg.yield %r : i32
  } -> tensor<2x3xi32>
  // CHECK-NEXT{LITERAL}: [[3, 9, 1], [6, 9, 4]]
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%m : tensor<2x3xi32>) outs(%v : tensor<2xi32>) {
  ^bb0(%x: i32, %y: i32):
    %r = arith.subi %x, %y : i32
    linalg.yield %r : i32
  } -> tensor<2xi32>
  // CHECK-NEXT: [-8, -15]
  return %0, %1 : tensor<2x3xi32>, tensor<2xi32>
}

// CHECK-LABEL: @tiles
func.func @tiles() -> (tensor<2x2x2xi32>, tensor<2x3xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %e = tensor.empty() : tensor<2x2x2xi32>
  %0 = linalg.pack %m padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %e : tensor<2x3xi32> -> tensor<2x2x2xi32>
  // CHECK-NEXT{LITERAL}: [[[1, 2], [4, 5]], [[3, 9], [6, 9]]]
  %1 = linalg.unpack %0 inner_dims_pos = [1] inner_tiles = [2] into %m : tensor<2x2x2xi32> -> tensor<2x3xi32>
  // CHECK-NEXT{LITERAL}: [[1, 2, 4], [3, 9, 6]]
  return %0, %1 : tensor<2x2x2xi32>, tensor<2x3xi32>
}

// CHECK-LABEL: @softmax
func.func @softmax() -> (tensor<2x2xf32>) {
  %x = arith.constant dense<[[1.0, 0xFF800000], [1.0, 3.0]]> : tensor<2x2xf32>
  %0 = linalg.softmax dimension(0) ins(%x : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  // CHECK-NEXT{LITERAL}: [[0.5, 0], [0.5, 1]]
  return %0 : tensor<2x2xf32>
}
