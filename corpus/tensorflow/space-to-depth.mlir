// Kernels of 1, 4, 5 and 9 are those for which a padding derived from the kernel alone goes wrong.

// RUN: tensorcheck opt %s --tf-space-to-depth | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'builtin --tf-space-to-depth' --assume-finite --cases 6 --out %t | FileCheck %s --check-prefix=SOUND
// SOUND: 8 passed, 0 failed, 0 unsupported, 0 undetermined

// A new tap of zero turns an infinity into NaN.
// RUN: %exits 1 tensorcheck verify %s --optimizer 'builtin --tf-space-to-depth' --function kernel_1 --out %t

// CHECK-LABEL: @kernel_1(
// CHECK: "tf.SpaceToDepth"(%arg0)
// CHECK: "tf.Conv2D"{{.*}} strides = [1, 1, 1, 1]{{.*}} (tensor<1x4x4x12xf32>, tensor<1x1x12x2xf32>)
func.func @kernel_1(%x: tensor<1x8x8x3xf32>, %w: tensor<1x1x3x2xf32>) -> tensor<1x4x4x2xf32> {
  %cells = "tf.Const"() {value = dense<[[0, 0], [0, 0], [0, 0], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %padded = "tf.Pad"(%x, %cells) : (tensor<1x8x8x3xf32>, tensor<4x2xi32>) -> tensor<1x8x8x3xf32>
  %y = "tf.Conv2D"(%padded, %w) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x8x8x3xf32>, tensor<1x1x3x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: @kernel_4(
// CHECK: "tf.SpaceToDepth"(%arg0)
// CHECK: "tf.Conv2D"{{.*}} strides = [1, 1, 1, 1]{{.*}} (tensor<1x6x6x12xf32>, tensor<3x3x12x2xf32>)
func.func @kernel_4(%x: tensor<1x8x8x3xf32>, %w: tensor<4x4x3x2xf32>) -> tensor<1x4x4x2xf32> {
  %cells = "tf.Const"() {value = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %padded = "tf.Pad"(%x, %cells) : (tensor<1x8x8x3xf32>, tensor<4x2xi32>) -> tensor<1x10x10x3xf32>
  %y = "tf.Conv2D"(%padded, %w) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x10x10x3xf32>, tensor<4x4x3x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: @kernel_5(
// CHECK: "tf.SpaceToDepth"(%arg0)
// CHECK: "tf.Conv2D"{{.*}} strides = [1, 1, 1, 1]{{.*}} (tensor<1x6x6x12xf32>, tensor<3x3x12x2xf32>)
func.func @kernel_5(%x: tensor<1x8x8x3xf32>, %w: tensor<5x5x3x2xf32>) -> tensor<1x4x4x2xf32> {
  %cells = "tf.Const"() {value = dense<[[0, 0], [2, 2], [2, 2], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %padded = "tf.Pad"(%x, %cells) : (tensor<1x8x8x3xf32>, tensor<4x2xi32>) -> tensor<1x12x12x3xf32>
  %y = "tf.Conv2D"(%padded, %w) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x12x12x3xf32>, tensor<5x5x3x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: @kernel_7(
// CHECK: "tf.SpaceToDepth"(%arg0)
// CHECK: "tf.Conv2D"{{.*}} strides = [1, 1, 1, 1]{{.*}} (tensor<1x7x7x12xf32>, tensor<4x4x12x2xf32>)
func.func @kernel_7(%x: tensor<1x8x8x3xf32>, %w: tensor<7x7x3x2xf32>) -> tensor<1x4x4x2xf32> {
  %cells = "tf.Const"() {value = dense<[[0, 0], [3, 3], [3, 3], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %padded = "tf.Pad"(%x, %cells) : (tensor<1x8x8x3xf32>, tensor<4x2xi32>) -> tensor<1x14x14x3xf32>
  %y = "tf.Conv2D"(%padded, %w) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x14x14x3xf32>, tensor<7x7x3x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: @kernel_9(
// CHECK: "tf.SpaceToDepth"(%arg0)
// CHECK: "tf.Conv2D"{{.*}} strides = [1, 1, 1, 1]{{.*}} (tensor<1x8x8x12xf32>, tensor<5x5x12x2xf32>)
func.func @kernel_9(%x: tensor<1x8x8x3xf32>, %w: tensor<9x9x3x2xf32>) -> tensor<1x4x4x2xf32> {
  %cells = "tf.Const"() {value = dense<[[0, 0], [4, 4], [4, 4], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %padded = "tf.Pad"(%x, %cells) : (tensor<1x8x8x3xf32>, tensor<4x2xi32>) -> tensor<1x16x16x3xf32>
  %y = "tf.Conv2D"(%padded, %w) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x16x16x3xf32>, tensor<9x9x3x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: @same_padding_and_odd_sizes(
// CHECK: "tf.SpaceToDepth"{{.*}} {block_size = 3 : i64
func.func @same_padding_and_odd_sizes(%x: tensor<?x7x8x1xf32>, %w: tensor<4x2x1x2xf32>) -> tensor<?x3x3x2xf32> {
  %y = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 3, 3, 1]} : (tensor<?x7x8x1xf32>, tensor<4x2x1x2xf32>) -> tensor<?x3x3x2xf32>
  return %y : tensor<?x3x3x2xf32>
}

// CHECK-LABEL: @unequal_strides(
// CHECK-NEXT: "tf.Conv2D"(%arg0, %arg1)
func.func @unequal_strides(%x: tensor<1x6x6x1xf32>, %w: tensor<2x2x1x2xf32>) -> tensor<1x3x2x2xf32> {
  %y = "tf.Conv2D"(%x, %w) {padding = "VALID", strides = [1, 2, 3, 1]} : (tensor<1x6x6x1xf32>, tensor<2x2x1x2xf32>) -> tensor<1x3x2x2xf32>
  return %y : tensor<1x3x2x2xf32>
}

// CHECK-LABEL: @many_channels(
// CHECK-NEXT: "tf.Conv2D"(%arg0, %arg1)
func.func @many_channels(%x: tensor<1x4x4x9xf32>, %w: tensor<2x2x9x2xf32>) -> tensor<1x2x2x2xf32> {
  %y = "tf.Conv2D"(%x, %w) {padding = "VALID", strides = [1, 2, 2, 1]} : (tensor<1x4x4x9xf32>, tensor<2x2x9x2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}
