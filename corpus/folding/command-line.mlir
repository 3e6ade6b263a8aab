// The conventions of mlir-opt's command line.

// RUN: tensorcheck opt %s | FileCheck %s --check-prefix=SAME
// RUN: tensorcheck opt --canonicalize %s | FileCheck %s --check-prefix=CANON
// RUN: tensorcheck opt %s -canonicalize | FileCheck %s --check-prefix=CANON
// RUN: tensorcheck opt --canonicalize="test-convergence top-down=false" < %s | FileCheck %s --check-prefix=CANON
// RUN: tensorcheck opt - --canonicalize -o %t < %s && FileCheck %s --check-prefix=CANON < %t
// RUN: tensorcheck opt -o=- --canonicalize --assume-finite=false %s | FileCheck %s --check-prefix=CANON

// Passes run in the order given: only after cse are the operands of the sub one value.
// RUN: tensorcheck opt --canonicalize --cse %s | FileCheck %s --check-prefix=CSE-LAST
// RUN: tensorcheck opt --cse --canonicalize %s | FileCheck %s --check-prefix=CSE-FIRST
// RUN: tensorcheck opt --pass-pipeline='builtin.module(func.func(cse, fold-constants{max-growth=4}))' %s | FileCheck %s --check-prefix=CSE-FIRST
// RUN: tensorcheck opt -p 'builtin.module(canonicalize,cse)' %s | FileCheck %s --check-prefix=CSE-LAST

// With no release to be seen in the input, constants are written for LLVM 22, or as asked.
// RUN: tensorcheck opt --cse --canonicalize --syntax 19 %s | FileCheck %s --check-prefix=OLD
// RUN: tensorcheck opt --mlir-print-op-generic %s | FileCheck %s --check-prefix=GENERIC
// RUN: tensorcheck opt --cse --canonicalize --mlir-pass-statistics %s -o %t 2>&1 | FileCheck %s --check-prefix=COUNTS
// RUN: tensorcheck opt --help | FileCheck %s --check-prefix=HELP

// SAME:      tosa.identity
// CANON-NOT: tosa.identity
// CANON:     tosa.reduce_max %arg0
// CANON:     tosa.reduce_max %arg0

// CSE-LAST:      %[[MAX:.*]] = tosa.reduce_max %arg0
// CSE-LAST-NEXT: tosa.sub %[[MAX]], %[[MAX]]

// CSE-FIRST:      func.func
// CSE-FIRST-NEXT: "tosa.const"() <{values = dense<0> : tensor<1xi32>}>
// CSE-FIRST-NEXT: return

// OLD:     "tosa.const"() <{value = dense<0> : tensor<1xi32>}>
// GENERIC: "tosa.reduce_max"(%0) <{axis = 0 : i32}> : (tensor<4xi32>) -> tensor<1xi32>

// COUNTS: 1 common-subexpression
// COUNTS: 1 sub-self

// HELP: --fold-constants
// HELP: --assume-finite
func.func @f(%x: tensor<4xi32>) -> tensor<1xi32> {
  %0 = tosa.identity %x : (tensor<4xi32>) -> tensor<4xi32>
  %1 = tosa.reduce_max %0 {axis = 0 : i32} : (tensor<4xi32>) -> tensor<1xi32>
  %2 = "tosa.reduce_max"(%0) <{axis = 0 : i32}> : (tensor<4xi32>) -> tensor<1xi32>
  %3 = tosa.sub %1, %2 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %3 : tensor<1xi32>
}
