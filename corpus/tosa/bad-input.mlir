// A flaw is named with its place and cause by each command, and the other functions go on.

// RUN: %exits 2 tensorcheck run --split-input-file %s 2>&1 > %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REST < %t
// RUN: %exits 2 tensorcheck opt --split-input-file %s 2>&1 > %t | FileCheck %s
// RUN: %exits 2 tensorcheck verify %s %s 2>&1 > %t | FileCheck %s
// RUN: %exits 2 tensorcheck verify %s --optimizer builtin 2>&1 > %t | FileCheck %s

func.func @unknown(%a: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.frobnicate': unknown operator
  %y = tosa.frobnicate %a : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @operand_count(%a: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.add':
  %y = tosa.add %a : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @no_broadcast(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.add': shapes 2 and 3 do not broadcast
  %y = tosa.add %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

func.func @mixed_types(%a: tensor<2xf32>, %b: tensor<2xi32>) -> tensor<2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.add': the element types f32 and s32 differ
  %y = tosa.add %a, %b : (tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @wrong_result(%a: tensor<2xf32>) -> tensor<3xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.abs': the result is 2xf32, but is declared as 3xf32
  %y = tosa.abs %a : (tensor<2xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

func.func @no_axis(%a: tensor<2xf32>) -> tensor<1xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.reduce_sum': the attribute 'axis' is missing
  %y = tosa.reduce_sum %a : (tensor<2xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// -----

func.func @far_axis(%a: tensor<2xf32>) -> tensor<i32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.argmax': the axis is out of range
  %y = tosa.argmax %a {axis = 1 : i32} : (tensor<2xf32>) -> tensor<i32>
  return %y : tensor<i32>
}

// -----

func.func @no_permutation(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.transpose': the permutation must name each dimension once
  %y = tosa.transpose %a {perms = array<i32: 1, 1>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @long_slice(%a: tensor<4xf32>) -> tensor<3xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.slice': the slice leaves dimension 0 of 4
  %y = tosa.slice %a {start = array<i64: 2>, size = array<i64: 3>} : (tensor<4xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

func.func @empty_clamp(%a: tensor<2xi8>) -> tensor<2xi8> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.clamp': the minimum exceeds the maximum
  %y = tosa.clamp %a {min_val = 2 : i8, max_val = 1 : i8} : (tensor<2xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

// -----

func.func @zero_stride(%a: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.max_pool2d': a stride must be positive
  %y = tosa.max_pool2d %a {kernel = array<i64: 1, 1>, stride = array<i64: 0, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %y : tensor<1x2x2x1xf32>
}

// -----

func.func @short_pad(%a: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.max_pool2d': pad must have 4 entries, not 2
  %y = tosa.max_pool2d %a {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0>} : (tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %y : tensor<1x2x2x1xf32>
}

// -----

func.func @channels(%a: tensor<1x2x2x3xf32>, %b: tensor<1x1x1x2xf32>, %c: tensor<1xf32>) -> tensor<1x2x2x1xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tosa.conv2d': input 1x2x2x3 and weights 1x1x1x2 differ in their channels
  %y = tosa.conv2d %a, %b, %c {dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x2x2x3xf32>, tensor<1x1x1x2xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  return %y : tensor<1x2x2x1xf32>
}

// -----

// REST: result 0 = s32 7
func.func @sound() -> tensor<i32> {
  %y = "tosa.const"() <{values = dense<7> : tensor<i32>}> : () -> tensor<i32>
  return %y : tensor<i32>
}
