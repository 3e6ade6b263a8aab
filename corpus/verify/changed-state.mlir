// Rewrites whose stored results are close or equal, and that must not pass.

// RUN: split-file %s %t
// RUN: not tensorcheck verify %t/before.mlir %t/after.mlir --out %t | FileCheck %s
// CHECK-DAG: wrong: {{.*}} in @drops_an_integer_kernel
// CHECK-DAG: invalid: {{.*}} in @changes_a_scale
// CHECK-DAG: @loses_a_variable {{.*}} it writes @state, which the rewritten program lacks
// CHECK: 0 passed, 2 failed, 0 unsupported, 1 undetermined

//--- before.mlir
!q = tensor<8x!quant.uniform<i8:f32, 0.5>>

func.func @drops_an_integer_kernel(%x: !q) -> !q {
  %step = "tfl.pseudo_qconst"() {qtype = !q, value = dense<1> : tensor<8xi8>} : () -> !q
  %0 = "tfl.relu"(%x) : (!q) -> !q
  %y = tfl.add %0, %step {fused_activation_function = "NONE"} : !q
  return %y : !q
}

func.func @changes_a_scale(%x: !q) -> !q {
  %y = "tfl.relu"(%x) : (!q) -> !q
  return %y : !q
}

tosa.variable @state = dense<0.0> : tensor<8xf32>

func.func @loses_a_variable(%x: tensor<8xf32>) -> tensor<8xf32> {
  tosa.variable_write @state, %x : tensor<8xf32>
  return %x : tensor<8xf32>
}

//--- after.mlir
!q = tensor<8x!quant.uniform<i8:f32, 0.5>>
!coarse = tensor<8x!quant.uniform<i8:f32, 4.0>>

func.func @drops_an_integer_kernel(%x: !q) -> !q {
  %y = "tfl.relu"(%x) : (!q) -> !q
  return %y : !q
}

func.func @changes_a_scale(%x: !coarse) -> !coarse {
  %y = "tfl.relu"(%x) : (!coarse) -> !coarse
  return %y : !coarse
}

func.func @loses_a_variable(%x: tensor<8xf32>) -> tensor<8xf32> {
  return %x : tensor<8xf32>
}
