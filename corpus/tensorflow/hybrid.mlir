// RUN: tensorcheck opt %s --tfl-decompose-hybrid-quantization | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'builtin --tfl-decompose-hybrid-quantization' --cases 6 --out %t | FileCheck %s --check-prefix=SOUND
// SOUND: 3 passed, 0 failed, 0 unsupported, 0 undetermined

!weights = tensor<36x36x!quant.uniform<i8<-127:127>:f32, 1.0>>
!bias = tensor<36x!quant.uniform<i32:f32, 1.0>>
!rows = tensor<2x36x!quant.uniform<i8:f32, 0.5:-1>>

// The declared result groups the 1024 rows as 4 by 256.
// CHECK-LABEL: @float_input(
// CHECK-DAG: %[[STORED_W:.*]] = "tfl.pseudo_qconst"{{.*}} dense<42>
// CHECK-DAG: %[[STORED_B:.*]] = "tfl.pseudo_qconst"{{.*}} dense<0>
// CHECK: %[[W:.*]] = "tfl.dequantize"(%[[STORED_W]]) {{.*}} -> tensor<36x36xf32>
// CHECK-NEXT: %[[B:.*]] = "tfl.dequantize"(%[[STORED_B]]) {{.*}} -> tensor<36xf32>
// CHECK-NEXT: %[[Y:.*]] = "tfl.fully_connected"(%arg0, %[[W]], %[[B]])
// CHECK-NEXT: return %[[Y]]
func.func @float_input(%x: tensor<4x256x6x6xf32>) -> tensor<4x256x36xf32> {
  %w = "tfl.pseudo_qconst"() {qtype = !weights, value = dense<42> : tensor<36x36xi8>} : () -> !weights
  %b = "tfl.pseudo_qconst"() {qtype = !bias, value = dense<0> : tensor<36xi32>} : () -> !bias
  %y = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<4x256x6x6xf32>, !weights, !bias) -> tensor<4x256x36xf32>
  return %y : tensor<4x256x36xf32>
}

// CHECK-LABEL: @quantized_result(
// CHECK: %[[REAL:.*]] = "tfl.fully_connected"{{.*}} -> tensor<2x36xf32>
// CHECK-NEXT: "tfl.quantize"(%[[REAL]]) {qtype = tensor<2x36x!quant.uniform<i8:f32, 0.5:-1>>}
func.func @quantized_result(%x: tensor<2x36xf32>, %w: !weights) -> !rows {
  %none = "tfl.no_value"() {value} : () -> none
  %y = "tfl.fully_connected"(%x, %w, %none) {fused_activation_function = "NONE"} : (tensor<2x36xf32>, !weights, none) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @integers_only(
// CHECK-NEXT: %[[Y:.*]] = "tfl.fully_connected"(%arg0, %arg1, %arg2)
// CHECK-NEXT: return %[[Y]]
func.func @integers_only(%x: !rows, %w: !weights, %b: tensor<36xi32>) -> !rows {
  %y = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE"} : (!rows, !weights, tensor<36xi32>) -> !rows
  return %y : !rows
}
