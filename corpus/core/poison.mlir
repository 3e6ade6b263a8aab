// `run` says what reaches a result unspecified, and nothing of poison that a select passes over.

// RUN: tensorcheck run %s 2>&1 >/dev/null | FileCheck %s --implicit-check-not=warning
// CHECK: warning: 2 element(s) of result 0 of @half_written are poison or unspecified
// CHECK: warning: the behaviour of @by_zero is undefined at {{.*}}poison.mlir:[[# @LINE + 14]]:8: 'arith.divui'

func.func @half_written(%x: tensor<2xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %r = tensor.insert_slice %x into %e[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @by_zero(%x: i8) -> i8 {
  %true = arith.constant true
  %poison = ub.poison : i8
  %kept = arith.select %true, %x, %poison : i8
  %zero = arith.subi %x, %x : i8
  // Nothing uses the quotient.
  %q = arith.divui %x, %zero : i8
  return %kept : i8
}

func.func @passed_over(%x: i8) -> i8 {
  %poison = ub.poison : i8
  %same = arith.cmpi eq, %x, %x : i8
  %r = arith.select %same, %x, %poison : i8
  return %r : i8
}
