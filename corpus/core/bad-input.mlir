// What is invalid, undefined, too long or unsupported is named, and never passes.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %exits 2 tensorcheck run concat.mlir 2>&1 | FileCheck %s --check-prefix=CONCAT
// CONCAT: concat.mlir:2:8: 'tensor.concat' op has a negative dimension
// RUN: %exits 3 tensorcheck verify undefined.mlir undefined.mlir | FileCheck %s --check-prefix=UNDEFINED
// UNDEFINED-DAG: @past_the_end {{.*}} its behaviour is undefined: {{.*}} an index is out of bounds
// UNDEFINED-DAG: @only_empty_is_defined {{.*}} result 0 is unpredictable
// UNDEFINED-DAG: @order_matters: {{.*}} may rest on the order of its reduction
// RUN: %exits 2 tensorcheck run threads.mlir --max-operations 1000 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: with its loops unrolled, the function is past the limit
// RUN: %exits 2 tensorcheck run terms.mlir --max-nesting 2 2>&1 | FileCheck %s --check-prefix=TERMS
// TERMS: terms.mlir:1:{{.*}} the nesting is past the limit

//--- concat.mlir
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %r = "tensor.concat"(%x) <{dim = -1 : i64}> : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}

//--- undefined.mlir
func.func @past_the_end(%x: tensor<2xf32>) -> f32 {
  %i = arith.constant 2 : index
  %r = tensor.extract %x[%i] : tensor<2xf32>
  return %r : f32
}

func.func @only_empty_is_defined(%n: index) -> tensor<?xf32> {
  %r = tensor.empty(%n) : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @order_matters(%n: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.parallel (%i) = (%zero) to (%n) step (%one) init (%one) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.subi %b, %a : index
      scf.reduce.return %c : index
    }
  }
  return %r : index
}

//--- threads.mlir
func.func @f() {
  scf.forall (%i, %j, %k) in (1000, 1000, 0) {
  }
  return
}

//--- terms.mlir
#sum = affine_map<(d) -> (d + d + d + d + d + d + d + d + d + d)>
