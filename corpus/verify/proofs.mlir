// A proved function counts as passed and as proved. One with floats only passes.

// RUN: split-file %s %t
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t/out --json %t/a.json --junit %t/a.xml | FileCheck %s
// CHECK: proved: 1 of 2 cases
// CHECK-NEXT: 2 passed, 0 failed, 0 unsupported, 0 undetermined
// RUN: FileCheck %s --check-prefix=JSON < %t/a.json
// JSON: "passed": 2,
// JSON: "proved": 1
// RUN: FileCheck %s --check-prefix=JUNIT < %t/a.xml
// JUNIT: classname="tensorcheck.proved"

// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t/out --seed 1 --json %t/b.json
// RUN: tensorcheck report %t/a.json %t/b.json | FileCheck %s --check-prefix=MERGED
// MERGED: proved: 2 of 4 cases

// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t/out --proof-limit 900000 | FileCheck %s --check-prefix=WRONG
// WRONG: %arg0 = s32 59267453
// WRONG: replay {{.*}} --proof-limit 900000
// WRONG: 1 passed, 1 failed

// RUN: tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t/out --proof-limit 0 | FileCheck %s --check-prefix=OFF --implicit-check-not=proved:
// OFF: 2 passed, 0 failed

// RUN: %exits 2 tensorcheck verify %t/source.mlir %t/sound.mlir --proof-limit=-1 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: --proof-limit: -1 is not from 0 to 4294967295
// RUN: %exits 2 tensorcheck fuzz --backend eigen --proof-limit 5 2>&1 | FileCheck %s --check-prefix=KERNELS
// KERNELS: --proof-limit applies to optimizers, not to kernels

//--- source.mlir
func.func @integers(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}
func.func @floats(%x: f32) -> f32 {
  return %x : f32
}

//--- sound.mlir
func.func @integers(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = arith.shli %x, %one : i32
  return %r : i32
}
func.func @floats(%x: f32) -> f32 {
  return %x : f32
}

//--- wrong.mlir
func.func @integers(%x: i32) -> i32 {
  %factor = arith.constant 1103515245 : i32
  %key = arith.constant 12345 : i32
  %product = arith.muli %x, %factor : i32
  %hit = arith.cmpi eq, %product, %key : i32
  %twice = arith.addi %x, %x : i32
  %r = arith.select %hit, %x, %twice : i32
  return %r : i32
}
func.func @floats(%x: f32) -> f32 {
  return %x : f32
}
