// Shrunk programs on which LLVM 22.1.8 is wrong; docs/findings.md says how.

// REQUIRES: mlir-opt-22
// RUN: %exits 1 tensorcheck verify %s --split-input-file --no-known-faults --seed 0 --out %t \
// RUN:   --optimizer 'mlir-opt-22 --linalg-specialize-generic-ops' | FileCheck %s
// CHECK: 0 passed, 7 failed, 0 unsupported, 0 undetermined

func.func @drops_a_function(%arg0: tensor<1x1xf32>, %arg1: tensor<1x1xf32>, %arg2: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<1x1xf32>, tensor<1x1xf32>) outs(%arg2 : tensor<1x1xf32>) {
  ^bb0(%1: f32, %2: f32, %3: f32):
    %4 = arith.mulf %1, %2 : f32
    %5 = arith.negf %4 : f32
    %6 = arith.addf %3, %5 : f32
    linalg.yield %6 : f32
  } -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// -----

func.func @moves_a_cast(%arg0: tensor<1x1xi8>, %arg1: tensor<1x1xi8>, %arg2: tensor<1x1xi32>) -> tensor<1x1xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<1x1xi8>, tensor<1x1xi8>) outs(%arg2 : tensor<1x1xi32>) {
  ^bb0(%1: i8, %2: i8, %3: i32):
    %4 = arith.muli %1, %2 : i8
    %5 = arith.extsi %4 : i8 to i32
    %6 = arith.addi %3, %5 : i32
    linalg.yield %6 : i32
  } -> tensor<1x1xi32>
  return %0 : tensor<1x1xi32>
}

// -----

func.func @loses_signedness(%arg0: tensor<1x1xi64>, %arg1: tensor<1x1xi32>, %arg2: tensor<1x1xi64>) -> tensor<1x1xi64> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<1x1xi64>, tensor<1x1xi32>) outs(%arg2 : tensor<1x1xi64>) {
  ^bb0(%1: i64, %2: i32, %3: i64):
    %4 = arith.extui %2 : i32 to i64
    %5 = arith.muli %1, %4 : i64
    %6 = arith.addi %3, %5 : i64
    linalg.yield %6 : i64
  } -> tensor<1x1xi64>
  return %0 : tensor<1x1xi64>
}

// -----

func.func @loses_a_transpose(%arg0: tensor<1x2xf32>, %arg1: tensor<2x2xf32>, %arg2: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<1x2xf32>, tensor<2x2xf32>) outs(%arg2 : tensor<1x2xf32>) {
  ^bb0(%1: f32, %2: f32, %3: f32):
    %4 = arith.mulf %1, %2 : f32
    %5 = arith.addf %3, %4 : f32
    linalg.yield %5 : f32
  } -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}

// -----

func.func @adds_booleans(%arg0: tensor<1x1xi1>, %arg1: tensor<1x1xi1>, %arg2: tensor<1x1xi1>) -> tensor<1x1xi1> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<1x1xi1>, tensor<1x1xi1>) outs(%arg2 : tensor<1x1xi1>) {
  ^bb0(%1: i1, %2: i1, %3: i1):
    %4 = arith.muli %1, %2 : i1
    %5 = arith.addi %3, %4 : i1
    linalg.yield %5 : i1
  } -> tensor<1x1xi1>
  return %0 : tensor<1x1xi1>
}

// -----

func.func @packed_splat(%arg0: f32) -> tensor<1x2xf32> {
  %0 = arith.constant dense<2.0> : tensor<1xf32>
  %1 = tensor.empty() : tensor<1x2xf32>
  %2 = linalg.pack %0 padding_value(%arg0 : f32) inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<1xf32> -> tensor<1x2xf32>
  return %2 : tensor<1x2xf32>
}

// -----

func.func @dynamic_transpose(%arg0: tensor<1x1xf32>) -> tensor<1x?xf32> {
  %0 = arith.constant 1 : index
  %1 = tensor.empty(%0) : tensor<1x?xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<1x1xf32>) outs(%1 : tensor<1x?xf32>) {
  ^bb0(%3: f32, %4: f32):
    linalg.yield %3 : f32
  } -> tensor<1x?xf32>
  return %2 : tensor<1x?xf32>
}
