// Pads that join the padding of a convolution or a pool.
// A rule fires in the function of its name, and must not in those named no_RULE. Every operator
// that remains is listed in a CHECK line.

// RUN: tensorcheck opt --split-input-file --canonicalize %s | FileCheck %s --check-prefixes=CHECK,SOUND --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: tensorcheck opt --split-input-file --canonicalize --assume-finite %s | FileCheck %s --check-prefixes=CHECK,FINITE --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --canonicalize %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin --assume-finite

// CHECK-LABEL: @pad_into_conv(
// CHECK: tosa.conv2d %arg0, {{.*}} pad = array<i64: 1, 1, 0, 2>
func.func @pad_into_conv(%x: tensor<1x3x3x2xi8>, %w: tensor<2x2x2x2xi8>, %b: tensor<2xi32>) -> tensor<1x4x4x2xi32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x2xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x5x2xi8>
  %c2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.conv2d %0, %w, %b, %c1, %c2 {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x4x5x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x2xi32>
  return %1 : tensor<1x4x4x2xi32>
}

// -----

// CHECK-LABEL: @pad_into_conv_finite_weights(
// CHECK: tosa.depthwise_conv2d %arg0, {{.*}} pad = array<i64: 1, 1, 0, 2>
func.func @pad_into_conv_finite_weights(%x: tensor<?x3x3x1xf32>, %b: tensor<1xf32>) -> tensor<?x5x4x1xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<?x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<?x4x5x1xf32>
  %c2 = "tosa.const"() <{values = dense<[[[[1.0]], [[2.0]]]]> : tensor<1x2x1x1xf32>}> : () -> tensor<1x2x1x1xf32>
  %1 = tosa.depthwise_conv2d %0, %c2, %b, %c1, %c1 {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<?x4x5x1xf32>, tensor<1x2x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x5x4x1xf32>
  return %1 : tensor<?x5x4x1xf32>
}

// -----

// A convolution pads with its zero point, and never pads channels.
// CHECK-LABEL: @no_pad_into_conv(
// CHECK: tosa.pad %
// CHECK: tosa.conv2d %
// CHECK: tosa.pad %
// CHECK: tosa.conv2d %
func.func @no_pad_into_conv(%x: tensor<1x3x3x2xi8>, %w: tensor<2x2x2x2xi8>, %b: tensor<2xi32>, %y: tensor<1x3x3x1xi8>) -> (tensor<1x4x4x2xi32>, tensor<1x4x4x2xi32>) {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x2xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x5x2xi8>
  %c2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.conv2d %0, %w, %b, %c2, %c1 {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x4x5x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x2xi32>
  %c3 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 1]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %2 = tosa.pad %y, %c3, %c1 : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x5x2xi8>
  %3 = tosa.conv2d %2, %w, %b, %c1, %c1 {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x4x5x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x2xi32>
  return %1, %3 : tensor<1x4x4x2xi32>, tensor<1x4x4x2xi32>
}

// -----

// An explicit 0 times an infinite weight is NaN, but a convolution may skip its own padding.
// CHECK-LABEL: @pad_into_conv_float(
// SOUND: tosa.pad
// SOUND: tosa.conv2d
// FINITE: tosa.conv2d %arg0, {{.*}} pad = array<i64: 1, 1, 0, 2>
func.func @pad_into_conv_float(%x: tensor<1x3x3x2xf32>, %w: tensor<2x2x2x2xf32>, %b: tensor<2xf32>) -> tensor<1x4x4x2xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x2xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x5x2xf32>
  %1 = tosa.conv2d %0, %w, %b, %c1, %c1 {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x4x5x2xf32>, tensor<2x2x2x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  return %1 : tensor<1x4x4x2xf32>
}

// -----

// CHECK-LABEL: @no_pad_into_conv_float(
// CHECK: tosa.pad %
// CHECK: tosa.conv2d %
func.func @no_pad_into_conv_float(%x: tensor<1x3x3x2xf32>, %w: tensor<2x2x2x2xf32>, %b: tensor<2xf32>) -> tensor<1x4x4x2xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x2xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x5x2xf32>
  %c2 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.conv2d %0, %w, %b, %c2, %c2 {pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x4x5x2xf32>, tensor<2x2x2x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  return %1 : tensor<1x4x4x2xf32>
}

// -----

// CHECK-LABEL: @pad_into_max_pool(
// CHECK: tosa.max_pool2d %arg0 {{.*}} pad = array<i64: 1, 0, 0, 2>
// CHECK: tosa.max_pool2d %arg1 {{.*}} pad = array<i64: 1, 0, 0, 2>
func.func @pad_into_max_pool(%x: tensor<1x3x3x1xi8>, %y: tensor<1x3x3x1xf32>) -> (tensor<1x3x3x1xi8>, tensor<1x3x3x1xf32>) {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x5x1xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x5x1xi8>) -> tensor<1x3x3x1xi8>
  %c2 = "tosa.const"() <{values = dense<0xFF800000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %y, %c0, %c2 : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x5x1xf32>
  %3 = tosa.max_pool2d %2 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x5x1xf32>) -> tensor<1x3x3x1xf32>
  return %1, %3 : tensor<1x3x3x1xi8>, tensor<1x3x3x1xf32>
}

// -----

// A zero can win, and a pool's own padding must be smaller than its kernel.
// CHECK-LABEL: @no_pad_into_max_pool(
// CHECK: tosa.pad %
// CHECK: tosa.max_pool2d %
// CHECK: tosa.pad %
// CHECK: tosa.max_pool2d %
func.func @no_pad_into_max_pool(%x: tensor<1x3x3x1xi8>) -> (tensor<1x3x3x1xi8>, tensor<1x4x1x1xi8>) {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x5x1xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x5x1xi8>) -> tensor<1x3x3x1xi8>
  %c2 = tosa.const_shape {values = dense<[0, 0, 2, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c3 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.pad %x, %c2, %c3 : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x5x3x1xi8>
  %3 = tosa.max_pool2d %2 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x5x3x1xi8>) -> tensor<1x4x1x1xi8>
  return %1, %3 : tensor<1x3x3x1xi8>, tensor<1x4x1x1xi8>
}

// -----

// The lowest finite float beats an input of -inf, and -inf beats a NaN that is ignored.
// CHECK-LABEL: @pad_into_max_pool_float(
// SOUND: tosa.pad
// SOUND: tosa.max_pool2d
// SOUND: tosa.pad
// SOUND: tosa.max_pool2d
// FINITE: tosa.max_pool2d %arg0 {{.*}} pad = array<i64: 1, 0, 0, 2>
// FINITE: tosa.max_pool2d %arg0 {{.*}} pad = array<i64: 1, 0, 0, 2>
func.func @pad_into_max_pool_float(%x: tensor<1x3x3x1xf32>) -> (tensor<1x3x3x1xf32>, tensor<1x3x3x1xf32>) {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<0xFF7FFFFF> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x5x1xf32>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x5x1xf32>) -> tensor<1x3x3x1xf32>
  %c2 = "tosa.const"() <{values = dense<0xFF800000> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %x, %c0, %c2 : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x5x1xf32>
  %3 = tosa.max_pool2d %2 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, nan_mode = IGNORE} : (tensor<1x4x5x1xf32>) -> tensor<1x3x3x1xf32>
  return %1, %3 : tensor<1x3x3x1xf32>, tensor<1x3x3x1xf32>
}

// -----

// CHECK-LABEL: @no_pad_into_max_pool_float(
// CHECK: tosa.pad %
// CHECK: tosa.max_pool2d %
func.func @no_pad_into_max_pool_float(%x: tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<-1.0e38> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x5x1xf32>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x5x1xf32>) -> tensor<1x3x3x1xf32>
  return %1 : tensor<1x3x3x1xf32>
}

// -----

// An average counts explicit padding in its divisor, but not its own.
// CHECK-LABEL: @pad_before_average_stays(
// CHECK: tosa.pad %
// CHECK: tosa.avg_pool2d %
func.func @pad_before_average_stays(%x: tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %c1 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x5x1xf32>
  %1 = tosa.avg_pool2d %0, %c1, %c1 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, acc_type = f32} : (tensor<1x4x5x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x1xf32>
  return %1 : tensor<1x3x3x1xf32>
}
