// What mlir-opt 19 reads, in custom or generic form, comes back from `opt` as the same program.

// REQUIRES: mlir-opt-19
// RUN: mlir-opt-19 %s --mlir-print-op-generic -o %t
// RUN: tensorcheck opt %s | mlir-opt-19 --mlir-print-op-generic | diff - %t
// RUN: tensorcheck opt %t | mlir-opt-19 --mlir-print-op-generic | diff - %t
// RUN: tensorcheck opt %s --mlir-print-op-generic | mlir-opt-19 --mlir-print-op-generic | diff - %t
// RUN: tensorcheck opt %s | FileCheck %s

// CHECK: tosa.variable.write @v
// CHECK: tosa.cond_if %arg0 -> (tensor<2xf32>)
// Its custom form has no room for block arguments.
// CHECK: "tosa.cond_if"(%arg0, %arg1)
func.func @f(%c: tensor<i1>, %a: tensor<2xf32>, %i: tensor<i32>, %t: tensor<256xi8>, %q: tensor<2xi8>, %b: tensor<2xi1>) -> (tensor<2xf32>, tensor<i32>) {
  tosa.variable @v = dense<1.0> : tensor<2xf32>
  %r = tosa.variable.read @v : tensor<2xf32>
  tosa.variable.write @v, %a : tensor<2xf32>
  %tt = "tosa.table"(%q, %t) : (tensor<2xi8>, tensor<256xi8>) -> tensor<2xi8>
  %se = "tosa.select"(%b, %a, %a) : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %0 = tosa.cond_if %c -> (tensor<2xf32>) {
    tosa.yield %a : tensor<2xf32>
  } else {
    tosa.yield %a : tensor<2xf32>
  }
  %1 = "tosa.cond_if"(%c, %a) ({
  ^bb0(%x: tensor<2xf32>):
    tosa.yield %x : tensor<2xf32>
  }, {
  ^bb0(%x: tensor<2xf32>):
    tosa.yield %x : tensor<2xf32>
  }) : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.while_loop (%k = %i) : (tensor<i32>) -> tensor<i32> {
    %g = tosa.greater %k, %k : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %g : tensor<i1>
  } do {
  ^bb0(%k: tensor<i32>):
    tosa.yield %k : tensor<i32>
  }
  %f:2 = "tosa.custom"(%a) <{operator_name="a", domain_name="b", implementation_attrs=""}> : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return %1, %2 : tensor<2xf32>, tensor<i32>
}
