// What mlir-opt 22 prints, in custom or generic form, comes back from `opt` as the same program.

// REQUIRES: mlir-opt-22
// RUN: mlir-opt-22 %s --mlir-print-op-generic -o %t
// RUN: tensorcheck opt %s | mlir-opt-22 --mlir-print-op-generic | diff - %t
// RUN: tensorcheck opt %t | mlir-opt-22 --mlir-print-op-generic | diff - %t
// RUN: mlir-opt-22 %s | tensorcheck opt --mlir-print-op-generic | mlir-opt-22 --mlir-print-op-generic | diff - %t
// RUN: tensorcheck opt %t | FileCheck %s

// CHECK: tosa.variable_write @state
// CHECK: tosa.maximum {{.*}} {nan_mode = IGNORE, user.note = "kept"}
tosa.variable @state = dense<1.0> : tensor<2xf32>
tosa.variable @w : tensor<2xf32>
func.func @f(%c: tensor<i1>, %a: tensor<2xf32>, %i: tensor<i32>, %q: tensor<2xi8>) -> (tensor<2xf32>, tensor<i32>, tensor<2xi8>) {
  %r = tosa.variable_read @state : tensor<2xf32>
  tosa.variable_write @state, %a : tensor<2xf32>
  %s = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %rs = tosa.reshape %a, %s : (tensor<2xf32>, !tosa.shape<1>) -> tensor<2xf32>
  %m = tosa.maximum %a, %rs {nan_mode = IGNORE, user.note = "kept"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %m2 = tosa.maximum %a, %m : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<2xf32> {
    tosa.yield %a : tensor<2xf32>
  } else {
    tosa.yield %m2 : tensor<2xf32>
  }
  %1 = tosa.cond_if %c (%x = %0) : tensor<i1> (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%x: tensor<2xf32>):
    tosa.yield %x : tensor<2xf32>
  } else {
  ^bb0(%x: tensor<2xf32>):
    tosa.yield %x : tensor<2xf32>
  }
  %2 = tosa.while_loop (%k = %i) : (tensor<i32>) -> tensor<i32> {
    %g = tosa.greater %k, %k : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %g : tensor<i1>
  } do {
  ^bb0(%k: tensor<i32>):
    tosa.yield %k : tensor<i32>
  }
  %mu = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %z = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z2 = tosa.rescale %q, %mu, %z, %z, %z {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  %loose = tensor.cast %r : tensor<2xf32> to tensor<?xf32>
  return %1, %2, %z2 : tensor<2xf32>, tensor<i32>, tensor<2xi8>
}
