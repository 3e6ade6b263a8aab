// What the tests of MLIR, StableHLO and TensorFlow have, and models without their weights.

// RUN: rm -rf %t && split-file %s %t && cd %t

// Without a result, the values that nothing uses are judged, unless they are gone.
// RUN: tensorcheck verify no-result.mlir --optimizer 'sed s/?x/5x/'
// RUN: %exits 1 tensorcheck verify no-result.mlir --optimizer 'sed s/?x/4x/'
// RUN: %exits 1 tensorcheck verify no-result.mlir --optimizer 'sed s/reduce_max/reduce_min/'
// RUN: %exits 3 tensorcheck verify no-result.mlir --optimizer 'sed /reduce_max/d'

// RUN: %exits 3 tensorcheck verify elided.mlir --optimizer cat
// RUN: tensorcheck verify elided.mlir --draw-weights --optimizer builtin | FileCheck %s --check-prefix=TWO
// RUN: %exits 1 tensorcheck verify elided.mlir --draw-weights --optimizer 'sed s/tosa.sub/tosa.add/' | FileCheck %s --check-prefix=BOTH
// TWO: 2 passed
// BOTH: 0 passed, 2 failed

// RUN: tensorcheck verify one-row.mlir --optimizer builtin
// RUN: %exits 3 tensorcheck verify signed.mlir --optimizer builtin

// A pass may decline a program. It may not leave one that the verifier refuses.
// RUN: %exits 3 tensorcheck verify no-result.mlir --optimizer "echo '<stdin>:2:8: error: failed to legalize operation' >&2; exit 1" | FileCheck %s --check-prefix=DECLINED
// RUN: chmod +x fussy-opt && %exits 3 tensorcheck verify no-result.mlir --optimizer './fussy-opt --decline' | FileCheck %s --check-prefix=DECLINED
// DECLINED: the optimizer declines it:
// RUN: %exits 1 tensorcheck verify no-result.mlir --optimizer './fussy-opt --spoil'
// RUN: %exits 1 tensorcheck verify no-result.mlir --optimizer "echo '<stdin>:2:8: error: failed to legalize unresolved materialization' >&2; exit 1"

//--- fussy-opt
#!/bin/sh
program=$(cat)
case "$* $program" in
  --spoil*--verify-each=false*) ;;
  --*tosa*) echo '<stdin>:2:8: error: not this one' >&2; exit 1 ;;
esac
echo "$program"

//--- no-result.mlir
func.func @greatest(%x: tensor<5x2xf32>) {
  %size = tosa.abs %x : (tensor<5x2xf32>) -> tensor<5x2xf32>
  %0 = tosa.reduce_max %size {axis = 1 : i32} : (tensor<5x2xf32>) -> tensor<?x1xf32>
  return
}

//--- elided.mlir
func.func @floats(%x: tensor<6xf16>) -> tensor<6xf16> {
  %mean = "tosa.const"() <{values = dense_resource<mean> : tensor<6xf16>}> : () -> tensor<6xf16>
  %0 = tosa.sub %x, %mean : (tensor<6xf16>, tensor<6xf16>) -> tensor<6xf16>
  return %0 : tensor<6xf16>
}
func.func @integers(%x: tensor<6xi32>) -> tensor<6xi32> {
  %bias = "tosa.const"() <{values = dense_resource<__elided__> : tensor<6xi32>}> : () -> tensor<6xi32>
  %0 = tosa.sub %x, %bias : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  return %0 : tensor<6xi32>
}

//--- one-row.mlir
func.func @layer(%x: tensor<1x5xf32>, %w: tensor<3x5xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "RELU", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<1x5xf32>, tensor<3x5xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

//--- signed.mlir
func.func @below(%x: tensor<3xui8>, %y: tensor<3xui8>) -> tensor<3xi1> {
  %0 = stablehlo.compare GE, %x, %y, SIGNED : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}
