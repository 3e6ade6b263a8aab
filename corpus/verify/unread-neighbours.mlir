// A function that does not parse hides no other, on either side.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %exits 1 tensorcheck verify foreign.mlir --optimizer 'sed s/tosa.ceil/tosa.floor/' | FileCheck %s
// CHECK-DAG: @table: foreign.mlir:1:1: {{.*}}custom op 'memref.global'
// CHECK-DAG: @loops: foreign.mlir:4:8: {{.*}}custom op 'shape.assuming'
// CHECK-DAG: @calls_it: foreign.mlir:4:8: {{.*}}custom op 'shape.assuming'
// CHECK-DAG: @root: foreign.mlir:{{.*}} custom op 'stablehlo.cbrt'
// CHECK: wrong: tosa.ceil in @rounds
// CHECK: 0 passed, 1 failed, 4 unsupported
// RUN: %exits 1 tensorcheck verify foreign.mlir --draw-weights --optimizer 'sed s/tosa.ceil/tosa.floor/'

// An optimizer that stops at the unread function gets the others alone.
// RUN: tensorcheck verify foreign.mlir --optimizer builtin | FileCheck %s --check-prefix=ALONE
// ALONE: 1 passed, 0 failed, 4 unsupported

// RUN: %exits 2 tensorcheck verify typo.mlir --optimizer cat 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: typo.mlir:2:17: use of undeclared SSA value
// TYPO: 1 passed, 0 failed, 1 unsupported

// Lowering is no fault, and neither is bytecode.
// RUN: %exits 3 tensorcheck verify plain.mlir --optimizer 'sed s/tosa.ceil/npu.ceil/'
// RUN: %exits 3 tensorcheck verify plain.mlir --optimizer 'sed s/func.func/llvm.func/'
// RUN: %exits 3 tensorcheck verify plain.mlir --optimizer 'printf "ML\357R"' | FileCheck %s --check-prefix=BYTECODE
// BYTECODE: the optimizer wrote MLIR bytecode
// RUN: %exits 1 tensorcheck verify plain.mlir --optimizer 'sed s/tosa.ceil/tosa.ceiling/'

//--- foreign.mlir
memref.global "private" @table : memref<2xf32> = uninitialized
func.func @loops(%x: tensor<3xf32> {a.b = "}"}) -> tensor<3xf32> attributes {c.d} {
  // A brace { in a comment.
  %0 = shape.assuming %x -> tensor<3xf32> {
    shape.assuming_yield %x : tensor<3xf32>
  }
  return %0 : tensor<3xf32>
}
func.func @calls_it(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = call @loops(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func @root(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = stablehlo.cbrt %x : tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func @rounds(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tosa.ceil %x : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

//--- typo.mlir
func.func @slips(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tosa.abs %y : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func @same(%x: tensor<3xf32>) -> tensor<3xf32> {
  return %x : tensor<3xf32>
}

//--- plain.mlir
func.func @rounds(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tosa.ceil %x : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
