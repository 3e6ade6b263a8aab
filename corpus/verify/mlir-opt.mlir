// A program that mlir-opt cannot read, and a flag that it lacks, are not its faults.

// REQUIRES: mlir-opt-22
// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 --split-input-file --canonicalize' | FileCheck %s
// CHECK: @older_syntax {{.*}} the optimizer cannot read it: {{.*}}int_div
// CHECK: 1 passed, 0 failed, 1 unsupported

// RUN: %exits 2 tensorcheck verify %s --optimizer 'mlir-opt-22 --canonicalise' 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: the optimizer fails on an empty module
// FLAG: --canonicalise

func.func @reverses_one_row(%x: tensor<1x?xi32>) -> tensor<1x?xi32> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<1x?xi32>) -> tensor<1x?xi32>
  return %0 : tensor<1x?xi32>
}

// -----

func.func @older_syntax(%x: tensor<i32>) -> tensor<i32> {
  %0 = tosa.int_div %x, %x : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
