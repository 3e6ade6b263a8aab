// `opt` rewrites around a declared tfl result that is wrong, and folds nothing into it. `run` cannot.

// RUN: tensorcheck opt %s --tfl-optimize --fold-constants | FileCheck %s
// RUN: %exits 2 tensorcheck run %s 2>&1 | FileCheck %s --check-prefix=REFUSED

// CHECK: "tfl.add"{{.*}} = "RELU"} {{.*}} -> tensor<3xf32>
// CHECK-NEXT: return
// REFUSED: 'tfl.add': the result is 2xf32, but is declared as 3xf32
func.func @f() -> tensor<3xf32> {
  %x = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %sum = "tfl.add"(%x, %x) {fused_activation_function = "NONE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<3xf32>
  %y = "tfl.relu"(%sum) : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}
