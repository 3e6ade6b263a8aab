// A rewrite that changes nothing passes, so verify says so. Printing anew is no change.

// RUN: rm -rf %t && split-file %s %t && cd %t && touch empty.mlir
// RUN: tensorcheck verify before.mlir --optimizer cat | FileCheck %s --check-prefix=NOTHING
// RUN: tensorcheck verify before.mlir --optimizer 'cat reprinted.mlir' | FileCheck %s --check-prefix=NOTHING
// NOTHING: note: the optimizer changed nothing in before.mlir

// An attribute that means something counts, even as a property.
// RUN: %exits 1 tensorcheck verify before.mlir --optimizer 'sed s/transpose_a.=.false/transpose_a=true/ reprinted.mlir' | FileCheck %s --check-prefix=ONE
// RUN: tensorcheck verify before.mlir --optimizer 'sed s/tf.AddV2/tf.Add/' | FileCheck %s --check-prefix=ONE
// ONE: note: 1 of the 2 functions of before.mlir are left as they were

// RUN: tensorcheck fuzz --dialect tf --backend reference --cases 30 --optimizer 'sed -E "s/(.tf.Conv2D.[^{]*)[{]([^}]*)[}]/\1<{use_cudnn_on_gpu = true, \2}> {device = \"\"}/"' | FileCheck %s --check-prefix=FUZZ
// FUZZ-NOT: ; {{[1-9][0-9]*}} changed
// FUZZ: ; 0 changed
// FUZZ-NOT: ; {{[1-9][0-9]*}} changed
// RUN: %exits 2 tensorcheck fuzz --dialect tf --backend reference --cases 1 --optimizer cat --op Conv2D,Erf 2>&1 | FileCheck %s --check-prefix=OP
// OP: no drawn program has Erf

// RUN: %exits 2 tensorcheck verify before.mlir empty.mlir 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: empty.mlir: it is empty

//--- before.mlir
func.func @product(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %product = "tf.MatMul"(%a, %b) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %product : tensor<2x2xf32>
}
func.func @sum(%a: tensor<2xf32>) -> tensor<2xf32> {
  %half = "tf.Const"() {value = dense<[0.5, 0.5]> : tensor<2xf32>} : () -> tensor<2xf32>
  %sum = "tf.AddV2"(%a, %half) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %sum : tensor<2xf32>
}

//--- reprinted.mlir
module attributes {tf.versions = {producer = 1 : i32}} {
  func.func @product(%arg0: tensor<2x2xf32>, %arg1: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %0 = "tf.MatMul"(%arg0, %arg1) <{grad_a = false, transpose_a = false}> {device = ""} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    return %0 : tensor<2x2xf32>
  }
  "func.func"() <{function_type = (tensor<2xf32>) -> tensor<2xf32>, sym_name = "sum"}> ({
  ^bb0(%arg0: tensor<2xf32>):
    %cst = "tf.Const"() <{value = dense<5.000000e-01> : tensor<2xf32>}> : () -> tensor<2xf32>
    %0 = "tf.AddV2"(%arg0, %cst) {T = f32} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "func.return"(%0) : (tensor<2xf32>) -> ()
  }) : () -> ()
}
