// RUN: tensorcheck opt --stablehlo-prepare-quantize %s > %t
// RUN: FileCheck %s < %t
// RUN: tensorcheck verify %s %t
// A second run changes nothing.
// RUN: tensorcheck opt --stablehlo-prepare-quantize %t | diff - %t
// RUN: %if mutant-folder %{ %exits 1 tensorcheck verify %s --optimizer 'mutant-folder finite --stablehlo-prepare-quantize' | FileCheck %s --check-prefix=BROKEN %}

// CHECK-LABEL: func @skip_nan_inf_constant
// CHECK-SAME: (%[[X:.*]]: tensor<?x8x8x4xf32>)
// CHECK-DAG: %[[INFINITE:.*]] = stablehlo.constant dense<0xFF800000> : tensor<f32>
// CHECK-DAG: %[[NAN:.*]] = stablehlo.constant dense<0x7FC00000> : tensor<f32>
// CHECK-DAG: %[[SIX:.*]] = stablehlo.constant dense<6.000000e+00> : tensor<f32>
// CHECK-DAG: %[[ZERO:.*]] = stablehlo.constant dense<0.000000e+00> : tensor<f32>
// CHECK-DAG: %[[Q6:.*]] = "quantfork.qcast"(%[[SIX]]) : {{.*}}!quant.uniform<i8:f32, 0.023529411764705882:-128>
// CHECK-DAG: %[[D6:.*]] = "quantfork.dcast"(%[[Q6]])
// CHECK-DAG: %[[Q0:.*]] = "quantfork.qcast"(%[[ZERO]]) : {{.*}}!quant.uniform<i8:f32, 3.9215686274509805E-9>
// CHECK-DAG: %[[D0:.*]] = "quantfork.dcast"(%[[Q0]])
// CHECK-NOT: quantfork
// CHECK: stablehlo.clamp %[[D0]], %[[X]], %[[D6]]
// CHECK-NEXT: stablehlo.add %[[INFINITE]], %[[NAN]]
func.func @skip_nan_inf_constant(%x: tensor<?x8x8x4xf32>) -> (tensor<?x8x8x4xf32>, tensor<?x4x4x4xf32>) {
  %infinite = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %nan = stablehlo.constant dense<0x7FC00000> : tensor<f32>
  %six = stablehlo.constant dense<6.0> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %clamped = stablehlo.clamp %zero, %x, %six : (tensor<f32>, tensor<?x8x8x4xf32>, tensor<f32>) -> tensor<?x8x8x4xf32>
  %initial = stablehlo.add %infinite, %nan : tensor<f32>
  %pooled = "stablehlo.reduce_window"(%clamped, %initial) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %larger = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %larger : tensor<f32>
  }) {padding = dense<[[0, 0], [0, 1], [0, 1], [0, 0]]> : tensor<4x2xi64>,
      window_dimensions = array<i64: 1, 3, 3, 1>, window_strides = array<i64: 1, 2, 2, 1>}
      : (tensor<?x8x8x4xf32>, tensor<f32>) -> tensor<?x4x4x4xf32>
  return %clamped, %pooled : tensor<?x8x8x4xf32>, tensor<?x4x4x4xf32>
}

// Every element counts, not only the first.
// CHECK-LABEL: func @infinite_mask
// CHECK-NOT: quantfork
// CHECK: return
// BROKEN: infinite_mask
func.func @infinite_mask(%x: tensor<3xf32>) -> tensor<3xf32> {
  %mask = stablehlo.constant dense<[1.0, 0.0, 0xFF800000]> : tensor<3xf32>
  %y = stablehlo.add %x, %mask : tensor<3xf32>
  return %y : tensor<3xf32>
}
