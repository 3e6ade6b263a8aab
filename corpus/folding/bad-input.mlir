// Each exits 2, and names the place and the cause.

// RUN: split-file %s %t
// RUN: %exits 2 tensorcheck opt --canonicalize %t/syntax.mlir 2>&1 | FileCheck %t/syntax.mlir
// RUN: %exits 2 tensorcheck opt --canonicalize %t/undeclared.mlir 2>&1 | FileCheck %t/undeclared.mlir
// RUN: %exits 2 tensorcheck opt --canonicalize %t/unknown-operator.mlir 2>&1 | FileCheck %t/unknown-operator.mlir
// RUN: %exits 2 tensorcheck opt --canonicalize %t/unknown-dialect.mlir 2>&1 | FileCheck %t/unknown-dialect.mlir
// RUN: %exits 2 tensorcheck opt --canonicalize %t/operand-count.mlir 2>&1 | FileCheck %t/operand-count.mlir
// RUN: %exits 2 tensorcheck opt --canonicalize %t/attribute-kind.mlir 2>&1 | FileCheck %t/attribute-kind.mlir
// RUN: %exits 2 tensorcheck opt --canonicalize %t/foreign-location.mlir 2>&1 | FileCheck %t/foreign-location.mlir
// RUN: %exits 2 tensorcheck opt --canonicalize %t/shapes.mlir 2>&1 | FileCheck %t/shapes.mlir
// RUN: tensorcheck opt --allow-unregistered-dialect --canonicalize %t/unknown-dialect.mlir | grep other.abs
// RUN: %exits 2 tensorcheck opt --split-input-file %t/pieces.mlir > %t/out 2> %t/err
// RUN: FileCheck %t/pieces.mlir < %t/err && FileCheck %t/pieces.mlir --check-prefix=OUT < %t/out

// RUN: %exits 2 tensorcheck opt %t/absent.mlir 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: absent.mlir{{.*}}No such file
// RUN: %exits 2 tensorcheck opt --fold-everything %s 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: --fold-everything: unknown pass or option
// RUN: %exits 2 tensorcheck opt --fold-constants=depth=1 %s 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: the pass has no option 'depth'
// RUN: %exits 2 tensorcheck opt -p 'builtin.module(cse' %s 2>&1 | FileCheck %s --check-prefix=PIPELINE
// PIPELINE: the parentheses do not match
// RUN: %exits 2 tensorcheck opt %s -o 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: -o: needs a FILE

//--- syntax.mlir
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: syntax.mlir:[[@LINE+1]]:19: expected ':'
  %0 = tosa.abs %x (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- undeclared.mlir
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: undeclared.mlir:[[@LINE+1]]:17: use of undeclared SSA value name
  %0 = tosa.abs %y : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- unknown-operator.mlir
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: unknown-operator.mlir:[[@LINE+1]]:8: 'tosa.absolute': unknown operator
  %0 = tosa.absolute %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- unknown-dialect.mlir
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: unknown-dialect.mlir:[[@LINE+1]]:8: 'other.abs': unknown operator
  %0 = "other.abs"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- operand-count.mlir
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: operand-count.mlir:[[@LINE+1]]:8: 'tosa.add': it cannot take 1 operand(s)
  %0 = tosa.add %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- attribute-kind.mlir
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: attribute-kind.mlir:[[@LINE+1]]:8: 'tosa.reverse': the attribute 'axis' must be an integer
  %0 = tosa.reverse %x {axis = "last"} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- foreign-location.mlir
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: foreign-location.mlir:[[@LINE+1]]:8: 'tosa.absolute': unknown operator
  %0 = tosa.absolute %x : (tensor<2xf32>) -> tensor<2xf32> loc("model.py":7:7)
  return %0 : tensor<2xf32>
}

//--- shapes.mlir
func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<2xf32> {
  // CHECK: shapes.mlir:[[@LINE+1]]:8: 'tosa.add': {{.*}}broadcast
  %0 = tosa.add %x, %y : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- pieces.mlir
// A bad piece is reported with its line in the whole file, and the others go on.
// OUT: @before
func.func private @before()
// -----
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: pieces.mlir:[[@LINE+1]]:8: 'tosa.abs': a return must follow
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
}
// -----
// OUT: @after
func.func private @after()
