// The known answers of the neighbouring files hold for whatever the real tools print of them.

// REQUIRES: mlir-opt-19, mlir-opt-22
// RUN: mlir-opt-22 --mlir-print-op-generic %S/elementwise.mlir | tensorcheck run - | FileCheck %S/elementwise.mlir
// RUN: mlir-opt-22 --mlir-print-op-generic %S/quantized.mlir | tensorcheck run - | FileCheck %S/quantized.mlir
// RUN: mlir-opt-22 --mlir-print-op-generic %S/windows-and-products.mlir | tensorcheck run - | FileCheck %S/windows-and-products.mlir
// RUN: mlir-opt-19 --mlir-print-op-generic %S/llvm-19.mlir | tensorcheck run - | FileCheck %S/llvm-19.mlir
// RUN: tensorcheck verify %S/control-flow.mlir --optimizer 'mlir-opt-22 --mlir-print-op-generic' | FileCheck %s --check-prefix=NEW
// RUN: tensorcheck verify %S/control-flow.mlir --optimizer 'mlir-opt-19 --mlir-print-op-generic' --function captures | FileCheck %s --check-prefix=OLD
// NEW: 4 passed, 0 failed
// OLD: 1 passed, 0 failed
