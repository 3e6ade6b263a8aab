// Only inputs next to the third threshold tell these programs apart.

// RUN: split-file %s %t
// RUN: not tensorcheck verify %t/before.mlir %t/after.mlir --out %t | FileCheck %s
// CHECK: wrong: {{.*}} in @exceeds
// CHECK: result 0[2] is 0, expected 1

//--- before.mlir
func.func @exceeds(%x: tensor<4xi32>) -> tensor<4xi1> {
  %limits = stablehlo.constant dense<[5, 5, 70000, 5]> : tensor<4xi32>
  %y = stablehlo.compare GT, %x, %limits : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

//--- after.mlir
func.func @exceeds(%x: tensor<4xi32>) -> tensor<4xi1> {
  %limits = stablehlo.constant dense<[5, 5, 70010, 5]> : tensor<4xi32>
  %y = stablehlo.compare GT, %x, %limits : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}
