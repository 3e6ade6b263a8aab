// A flaw, or an operator that tensorcheck lacks, is named with its place.

// RUN: %exits 2 tensorcheck run --split-input-file %s 2>&1 > %t | FileCheck %s

func.func @lacking_generic(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.cbrt': tensorcheck lacks this operator
  %y = "stablehlo.cbrt"(%a) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @lacking_custom(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: custom op 'stablehlo.cbrt' is an operator that tensorcheck lacks
  %y = stablehlo.cbrt %a : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @wrong_kind(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.and': it is not defined on f32
  %y = stablehlo.and %a, %a : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @no_broadcast(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.add': the operands 2x2xf32 and f32 differ
  %y = stablehlo.add %a, %s : (tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @repeated_axis(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.reverse': a dimension is repeated or out of range
  %y = stablehlo.reverse %a, dims = [1, 1] : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @slice_outside(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.slice': the slice leaves dimension 0
  %y = stablehlo.slice %a [1:3, 0:2] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @contraction_outside(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.dot_general': a dimension is repeated or out of range
  %y = stablehlo.dot_general %a, %a, contracting_dims = [2] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @no_body(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.reduce': it takes one region
  %y = "stablehlo.reduce"(%a, %s) {dimensions = array<i64>} : (tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @huge_padding(%a: tensor<2x2xf32>, %s: tensor<f32>) -> tensor<2x2xf32> {
  // CHECK-DAG: bad-input.mlir:[[@LINE+1]]:8: 'stablehlo.pad': 9223372036854775807 is past the limit
  %y = stablehlo.pad %a, %s, low = [0, 0], high = [0, 0], interior = [9223372036854775807, 0] : (tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
