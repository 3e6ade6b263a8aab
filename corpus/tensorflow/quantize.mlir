// RUN: tensorcheck opt %s --tfl-quantize | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'builtin --tfl-quantize' --cases 1 --function conv_to_u8 --out %t
// RUN: tensorcheck verify %s --optimizer 'builtin --tfl-quantize' --function constants --out %t
// RUN: tensorcheck verify %s --optimizer 'builtin --tfl-quantize' --function round_trips --out %t
// RUN: %if mutant-folder %{ %exits 1 tensorcheck verify %s --optimizer 'mutant-folder bias-scale --tfl-quantize' --function bias_of_another_scale --out %t %}

!input = !quant.uniform<u8:f32, 7.812500e-03:128>
!weights = !quant.uniform<u8<1:255>:f32, 0.021826678373682216:151>
!bias = !quant.uniform<i32:f32, 1.7052092479439231E-4>
!result = !quant.uniform<u8:f32, 0.023528476789885875>

// CHECK-LABEL: @conv_to_u8(
// CHECK-DAG: %[[W:.*]] = "tfl.pseudo_qconst"() {qtype = tensor<32x3x3x3x!quant.uniform<u8<1:255>:f32, 0.021826678373682216:151>>, value = dense<-76> : tensor<32x3x3x3xi8>}
// CHECK-DAG: %[[B:.*]] = "tfl.pseudo_qconst"{{.*}} value = dense<-7254> : tensor<32xi32>}
// CHECK: %[[Y:.*]] = "tfl.conv_2d"(%arg0, %[[W]], %[[B]]) {{.*}} -> tensor<1x112x112x32x!quant.uniform<u8:f32, 0.023528476789885875>>
// CHECK-NEXT: return %[[Y]]
func.func @conv_to_u8(%q: tensor<1x224x224x3x!input>) -> tensor<1x112x112x32x!result> {
  %x = "tfl.dequantize"(%q) : (tensor<1x224x224x3x!input>) -> tensor<1x224x224x3xf32>
  %real_w = arith.constant dense<0.633> : tensor<32x3x3x3xf32>
  %stored_w = "tfl.quantize"(%real_w) {qtype = tensor<32x3x3x3x!weights>} : (tensor<32x3x3x3xf32>) -> tensor<32x3x3x3x!weights>
  %w = "tfl.dequantize"(%stored_w) : (tensor<32x3x3x3x!weights>) -> tensor<32x3x3x3xf32>
  %real_b = arith.constant dense<-1.23697901> : tensor<32xf32>
  %stored_b = "tfl.quantize"(%real_b) {qtype = tensor<32x!bias>} : (tensor<32xf32>) -> tensor<32x!bias>
  %b = "tfl.dequantize"(%stored_b) : (tensor<32x!bias>) -> tensor<32xf32>
  %conv = "tfl.conv_2d"(%x, %w, %b) {dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32} : (tensor<1x224x224x3xf32>, tensor<32x3x3x3xf32>, tensor<32xf32>) -> tensor<1x112x112x32xf32>
  %y = "tfl.quantize"(%conv) {qtype = tensor<1x112x112x32x!result>} : (tensor<1x112x112x32xf32>) -> tensor<1x112x112x32x!result>
  return %y : tensor<1x112x112x32x!result>
}

!narrow = !quant.uniform<u8<1:255>:f32, 0.1>
!rows = !quant.uniform<i8:f32:0, {0.5,0.25:1}>

// CHECK-LABEL: @constants(
// CHECK-NEXT: "tfl.pseudo_qconst"{{.*}} dense<[1, 10, -1]>
// CHECK-NEXT: "tfl.pseudo_qconst"
// CHECK-SAME{LITERAL}: dense<[[1, -1], [13, 0]]>
// CHECK-NEXT: return
func.func @constants() -> (tensor<3x!narrow>, tensor<2x2x!rows>) {
  %a = arith.constant dense<[-1.0, 1.0, 0x7F800000]> : tensor<3xf32>
  %b = arith.constant dense<[[0.25, -0.25], [3.0, -0.125]]> : tensor<2x2xf32>
  %clamped = "tfl.quantize"(%a) {qtype = tensor<3x!narrow>} : (tensor<3xf32>) -> tensor<3x!narrow>
  %ties = "tfl.quantize"(%b) {qtype = tensor<2x2x!rows>} : (tensor<2x2xf32>) -> tensor<2x2x!rows>
  return %clamped, %ties : tensor<3x!narrow>, tensor<2x2x!rows>
}

// CHECK-LABEL: @round_trips(
// CHECK: %[[OTHER:.*]] = "tfl.quantize"
// CHECK-NEXT: return %arg0, %[[OTHER]]
func.func @round_trips(%q: tensor<8x!narrow>) -> (tensor<8x!narrow>, tensor<8x!result>) {
  %x = "tfl.dequantize"(%q) : (tensor<8x!narrow>) -> tensor<8xf32>
  %same = "tfl.quantize"(%x) {qtype = tensor<8x!narrow>} : (tensor<8xf32>) -> tensor<8x!narrow>
  %other = "tfl.quantize"(%x) {qtype = tensor<8x!result>} : (tensor<8xf32>) -> tensor<8x!result>
  return %same, %other : tensor<8x!narrow>, tensor<8x!result>
}

!coarse = !quant.uniform<i32:f32, 7.8125e-4>

// CHECK-LABEL: @bias_of_another_scale(
// CHECK: "tfl.pseudo_qconst"{{.*}} dense<-1583>
// CHECK: "tfl.fully_connected"{{.*}} -> tensor<4x2xf32>
func.func @bias_of_another_scale(%q: tensor<4x3x!input>, %stored_w: tensor<2x3x!weights>) -> tensor<4x2x!result> {
  %x = "tfl.dequantize"(%q) : (tensor<4x3x!input>) -> tensor<4x3xf32>
  %w = "tfl.dequantize"(%stored_w) : (tensor<2x3x!weights>) -> tensor<2x3xf32>
  %real_b = arith.constant dense<-1.23697901> : tensor<2xf32>
  %stored_b = "tfl.quantize"(%real_b) {qtype = tensor<2x!coarse>} : (tensor<2xf32>) -> tensor<2x!coarse>
  %b = "tfl.dequantize"(%stored_b) : (tensor<2x!coarse>) -> tensor<2xf32>
  %fc = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE"} : (tensor<4x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<4x2xf32>
  %y = "tfl.quantize"(%fc) {qtype = tensor<4x2x!result>} : (tensor<4x2xf32>) -> tensor<4x2x!result>
  return %y : tensor<4x2x!result>
}
