// The first layer of a ResNet at its full size, on one input of small integers.

// RUN: tensorcheck opt %s --tf-space-to-depth | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'builtin --tf-space-to-depth' --assume-finite --cases 1 --out %t

// CHECK-LABEL: @stem(
// CHECK: %[[X:.*]] = "tf.SpaceToDepth"(%arg0) {block_size = 2 : i64, data_format = "NHWC"} {{.*}} -> tensor<2x115x115x12xf32>
// CHECK-NEXT: "tf.Pad"(%arg1, {{.*}} -> tensor<8x8x3x64xf32>
// CHECK-NEXT: "tf.Reshape"{{.*}} -> tensor<4x2x4x2x3x64xf32>
// CHECK-NEXT: "tf.Transpose"{{.*}} -> tensor<4x4x2x2x3x64xf32>
// CHECK-NEXT: %[[W:.*]] = "tf.Reshape"{{.*}} -> tensor<4x4x12x64xf32>
// CHECK-NEXT: %[[CONV:.*]] = "tf.Conv2D"(%[[X]], %[[W]]) {{.*}} strides = [1, 1, 1, 1]{{.*}} -> tensor<2x112x112x64xf32>
// CHECK-NEXT: "tf.Mean"(%[[CONV]],
func.func @stem(%x: tensor<2x230x230x3xf32>, %w: tensor<7x7x3x64xf32>) -> tensor<2x64xf32> {
  %axes = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %conv = "tf.Conv2D"(%x, %w) {data_format = "NHWC", padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<2x230x230x3xf32>, tensor<7x7x3x64xf32>) -> tensor<2x112x112x64xf32>
  %y = "tf.Mean"(%conv, %axes) {keep_dims = false} : (tensor<2x112x112x64xf32>, tensor<2xi32>) -> tensor<2x64xf32>
  return %y : tensor<2x64xf32>
}
