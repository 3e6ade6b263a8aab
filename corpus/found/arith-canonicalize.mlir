// Shrunk programs on which LLVM 22.1.8 is wrong; docs/findings.md says how.

// REQUIRES: mlir-opt-22
// RUN: %exits 1 tensorcheck verify %s --split-input-file --no-known-faults --seed 0 --out %t \
// RUN:   --optimizer 'mlir-opt-22 --canonicalize' | FileCheck %s
// CHECK: 0 passed, 9 failed, 0 unsupported, 0 undetermined

func.func @merged_constants_keep_flags(%arg0: i32) -> i32 {
  %0 = arith.constant 2 : i32
  %1 = arith.addi %arg0, %0 overflow<nsw> : i32
  %2 = arith.constant 2147483647 : i32
  %3 = arith.addi %1, %2 overflow<nsw> : i32
  return %3 : i32
}

// -----

func.func @index_cast_round_trip(%arg0: index) -> index {
  %0 = arith.index_cast %arg0 : index to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// -----

func.func @two_truncations(%arg0: i32) -> i8 {
  %0 = arith.trunci %arg0 : i32 to i16
  %1 = arith.trunci %0 overflow<nsw> : i16 to i8
  return %1 : i8
}

// -----

func.func @truncated_shift(%arg0: i16) -> i8 {
  %0 = arith.constant 8 : i16
  %1 = arith.shrsi %arg0, %0 : i16
  %2 = arith.trunci %1 overflow<nsw> : i16 to i8
  return %2 : i8
}

// -----

func.func @compared_difference(%arg0: index, %arg1: index) -> i1 {
  %0 = index.sub %arg0, %arg1
  %1 = arith.constant 0 : index
  %2 = index.cmp slt(%0, %1)
  return %2 : i1
}

// -----

func.func @narrow_trip_count(%arg0: f32, %arg1: f32) -> f32 {
  %0 = arith.constant -60 : i8
  %1 = arith.constant 88 : i8
  %2 = arith.constant 37 : i8
  %6:2 = scf.for %5 = %0 to %1 step %2 iter_args(%3 = %arg0, %4 = %arg1) -> (f32, f32) : i8 {
    scf.yield %3, %3 : f32, f32
  }
  return %6#1 : f32
}

// -----

func.func @atan2_of_zeros() -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = math.atan2 %0, %0 : f32
  return %1 : f32
}

// -----

func.func @dynamic_splat(%arg0: tensor<?xi32>) -> tensor<?xi1> {
  %0 = arith.cmpi eq, %arg0, %arg0 : tensor<?xi32>
  return %0 : tensor<?xi1>
}

// -----

func.func @extended_index_product(%arg0: index) -> index {
  %0 = arith.constant 1 : index
  %1:2 = arith.mulsi_extended %0, %arg0 : index
  return %1#1 : index
}
