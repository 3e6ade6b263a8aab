// Known answers of the tensor dialect.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s --implicit-check-not=warning

// CHECK-LABEL: @shapes
func.func @shapes() -> (index, index, tensor<6xi32>, tensor<3x2xi32>, tensor<2xindex>, tensor<?x?xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %0 = tensor.dim %m, %one : tensor<2x3xi32>
  // CHECK-NEXT: s64 3{{$}}
  %1 = tensor.rank %m : tensor<2x3xi32>
  // CHECK-NEXT: s64 2{{$}}
  %2 = tensor.collapse_shape %m [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  // CHECK-NEXT: [1, 2, 3, 4, 5, 6]
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [3, 2] : tensor<6xi32> into tensor<3x2xi32>
  // CHECK-NEXT{LITERAL}: [[1, 2], [3, 4], [5, 6]]
  %4 = tensor.from_elements %0, %two : tensor<2xindex>
  // CHECK-NEXT: [3, 2]
  %5 = tensor.reshape %m(%4) : (tensor<2x3xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  // CHECK-NEXT{LITERAL}: [[1, 2], [3, 4], [5, 6]]
  return %0, %1, %2, %3, %4, %5 : index, index, tensor<6xi32>, tensor<3x2xi32>, tensor<2xindex>, tensor<?x?xi32>
}

// CHECK-LABEL: @makers
func.func @makers() -> (tensor<?xi32>, tensor<2x6xi32>, tensor<?x2xi32>, tensor<?xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %0 = tensor.splat %nine[%two] : tensor<?xi32>
  // CHECK-NEXT: [9, 9]
  %1 = tensor.concat dim(1) %m, %m : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x6xi32>
  // CHECK-NEXT{LITERAL}: [[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]]
  %2 = tensor.generate %two {
  ^bb0(%i: index, %j: index):
    %x = tensor.extract %m[%j, %i] : tensor<2x3xi32>
    tensor.yield %x : i32
  } : tensor<?x2xi32>
  // CHECK-NEXT{LITERAL}: [[1, 4], [2, 5]]
  %3 = tensor.pad %0 low[%one] high[2] {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i32
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  // CHECK-NEXT: [0, 9, 9, 3, 4]
  return %0, %1, %2, %3 : tensor<?xi32>, tensor<2x6xi32>, tensor<?x2xi32>, tensor<?xi32>
}

// CHECK-LABEL: @parts
func.func @parts() -> (tensor<2xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x3xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %0 = tensor.extract_slice %m[1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>
  // CHECK-NEXT: [4, 6]
  %1 = tensor.insert_slice %0 into %m[0, %one] [2, 1] [1, 1] : tensor<2xi32> into tensor<2x3xi32>
  // CHECK-NEXT{LITERAL}: [[1, 4, 3], [4, 6, 6]]
  %2 = tensor.insert_slice %0 into %m[0, 0] [1, 2] [1, %two] : tensor<2xi32> into tensor<2x3xi32>
  // CHECK-NEXT{LITERAL}: [[4, 2, 6], [4, 5, 6]]
  %3 = tensor.insert %nine into %m[%one, %two] : tensor<2x3xi32>
  // CHECK-NEXT{LITERAL}: [[1, 2, 3], [4, 5, 9]]
  return %0, %1, %2, %3 : tensor<2xi32>, tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x3xi32>
}

// CHECK-LABEL: @by_indices
func.func @by_indices() -> (tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x3xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %at = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %0 = tensor.gather %m[%at] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  // CHECK-NEXT{LITERAL}: [[3, 6], [1, 4]]
  %1 = arith.muli %0, %0 : tensor<2x2xi32>
  // CHECK-NEXT{LITERAL}: [[9, 36], [1, 16]]
  %2 = tensor.scatter %1 into %m[%at] scatter_dims([1]) unique : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
  // CHECK-NEXT{LITERAL}: [[1, 2, 9], [16, 5, 36]]
  return %0, %1, %2 : tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x3xi32>
}
