// A long dimension of one argument must not be taken for all the dynamic ones of another, unless
// the signature has a tensor that large.

// RUN: split-file %s %t
// RUN: tensorcheck verify %t/beside.mlir %t/beside.mlir --max-elements 200000 --out %t | FileCheck %s
// CHECK: 1 passed, 0 failed

// RUN: tensorcheck verify %t/matching.mlir %t/matching.mlir --cases 3 --out %t | FileCheck %s

//--- beside.mlir
func.func @f(%x: tensor<?x?x?xi8>, %table: tensor<256xi8>) -> tensor<?x?x?xi8> {
  %y = tosa.table %x, %table : (tensor<?x?x?xi8>, tensor<256xi8>) -> tensor<?x?x?xi8>
  return %y : tensor<?x?x?xi8>
}

//--- matching.mlir
func.func @f(%x: tensor<?x?xi32>) -> tensor<300x300xi32> {
  %y = tosa.bitwise_not %x : (tensor<?x?xi32>) -> tensor<300x300xi32>
  return %y : tensor<300x300xi32>
}
