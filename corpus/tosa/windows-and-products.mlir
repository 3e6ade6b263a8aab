// Known answers for convolutions, pools, products, transforms and resizing, on inputs with no
// symmetry. The expected values follow from the pseudocode of TOSA 1.0.1, and
// were not taken from tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck opt %s --mlir-print-op-generic | tensorcheck run - | FileCheck %s
// RUN: tensorcheck verify %s --optimizer builtin --out %t | FileCheck %s --check-prefix=FOLDED
// FOLDED: 21 passed, 0 failed, 0 unsupported, 0 undetermined

// CHECK-LABEL: @conv2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x3x3x2xf32 [[[[34, 40], [-23, -98], [6, -50]], [[22, 38], [30, 26], [-35, -36]], [[56, 27], [36, -33], [46, 46]]]]
func.func @conv2d() -> tensor<1x3x3x2xf32> {
  %0 = "tosa.const"() <{values = dense<[[[[-1.0, 2.0], [7.0, -9.0], [5.0, -2.0], [-8.0, -4.0]], [[-6.0, 2.0], [6.0, -2.0], [3.0, 8.0], [-6.0, 9.0]], [[-2.0, -9.0], [-3.0, 4.0], [-1.0, -4.0], [3.0, -4.0]], [[-7.0, -5.0], [5.0, -5.0], [-5.0, -9.0], [-9.0, -3.0]]]]> : tensor<1x4x4x2xf32>}> : () -> tensor<1x4x4x2xf32>
  %1 = "tosa.const"() <{values = dense<[[[[-3.0, -4.0], [-4.0, 0.0]], [[1.0, -3.0], [8.0, -3.0]]], [[[-4.0, -3.0], [3.0, 0.0]], [[-9.0, 2.0], [4.0, -4.0]]]]> : tensor<2x2x2x2xf32>}> : () -> tensor<2x2x2x2xf32>
  %2 = "tosa.const"() <{values = dense<[-5.0, -1.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %3 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %4 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.conv2d %0, %1, %2, %3, %4 {pad = array<i64: 1, 1, 0, 1>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>, acc_type = f32} : (tensor<1x4x4x2xf32>, tensor<2x2x2x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  return %y : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @conv2d_zero_points_and_one_bias{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2x2x2xs32 [[[[-109, -1], [-160, 77]], [[39, 11], [-19, 65]]], [[[-100, -46], [-6, -4]], [[-42, -7], [-34, -10]]]]
func.func @conv2d_zero_points_and_one_bias() -> tensor<2x2x2x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[-7], [1], [0]], [[9], [-9], [1]]], [[[-7], [0], [2]], [[0], [6], [1]]]]> : tensor<2x2x3x1xi8>}> : () -> tensor<2x2x3x1xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-4], [6]], [[6], [-4]]], [[[-8], [-1]], [[-9], [2]]]]> : tensor<2x2x2x1xi8>}> : () -> tensor<2x2x2x1xi8>
  %2 = "tosa.const"() <{values = dense<[3]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %3 = "tosa.const"() <{values = dense<[5]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[-3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv2d %0, %1, %2, %3, %4 {pad = array<i64: 0, 1, 1, 0>, stride = array<i64: 1, 2>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<2x2x3x1xi8>, tensor<2x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x2x2x2xi32>
  return %y : tensor<2x2x2x2xi32>
}

// CHECK-LABEL: @conv2d_i16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x1x2x1xs48 [[[[390612], [-339216]]]]
func.func @conv2d_i16() -> tensor<1x1x2x1xi48> {
  %0 = "tosa.const"() <{values = dense<[[[[-30816, 3983], [19625, -4552]], [[-8002, -7335], [5913, 23131]]]]> : tensor<1x2x2x2xi16>}> : () -> tensor<1x2x2x2xi16>
  %1 = "tosa.const"() <{values = dense<[[[[-9, 5]], [[-8, -4]]]]> : tensor<1x2x1x2xi8>}> : () -> tensor<1x2x1x2xi8>
  %2 = "tosa.const"() <{values = dense<[-3]> : tensor<1xi48>}> : () -> tensor<1xi48>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv2d %0, %1, %2, %3, %4 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i48} : (tensor<1x2x2x2xi16>, tensor<1x2x1x2xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x2x1xi48>
  return %y : tensor<1x1x2x1xi48>
}

// CHECK-LABEL: @conv2d_f16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x1xf16 [[[[-35], [-14]], [[12], [52]]]]
func.func @conv2d_f16() -> tensor<1x2x2x1xf16> {
  %0 = "tosa.const"() <{values = dense<[[[[-6.0], [-2.0], [5.0]], [[2.0], [7.0], [2.0]]]]> : tensor<1x2x3x1xf16>}> : () -> tensor<1x2x3x1xf16>
  %1 = "tosa.const"() <{values = dense<[[[[7.0], [-1.0]]]]> : tensor<1x1x2x1xf16>}> : () -> tensor<1x1x2x1xf16>
  %2 = "tosa.const"() <{values = dense<[5.0]> : tensor<1xf16>}> : () -> tensor<1xf16>
  %3 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf16>}> : () -> tensor<1xf16>
  %4 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf16>}> : () -> tensor<1xf16>
  %y = tosa.conv2d %0, %1, %2, %3, %4 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x2x3x1xf16>, tensor<1x1x2x1xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2x1xf16>
  return %y : tensor<1x2x2x1xf16>
}

// CHECK-LABEL: @conv3d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x1x2x2xs32 [[[[[13, 29], [-7, -5]]], [[[-62, -16], [-7, -5]]]]]
func.func @conv3d() -> tensor<1x2x1x2x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[[-6], [9]], [[2], [0]], [[-8], [4]]], [[[-7], [-3]], [[1], [7]], [[2], [-5]]]]]> : tensor<1x2x3x2x1xi8>}> : () -> tensor<1x2x3x2x1xi8>
  %1 = "tosa.const"() <{values = dense<[[[[[1]], [[-1]]], [[[8]], [[-7]]]], [[[[0]], [[1]]], [[[0]], [[-4]]]]]> : tensor<2x2x2x1x1xi8>}> : () -> tensor<2x2x2x1x1xi8>
  %2 = "tosa.const"() <{values = dense<[-7, -5]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = "tosa.const"() <{values = dense<[-2]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv3d %0, %1, %2, %3, %4 {pad = array<i64: 1, 0, 0, 0, 0, 1>, stride = array<i64: 1, 1, 2>, dilation = array<i64: 1, 2, 1>, acc_type = i32} : (tensor<1x2x3x2x1xi8>, tensor<2x2x2x1x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1x2x2xi32>
  return %y : tensor<1x2x1x2x2xi32>
}

// CHECK-LABEL: @depthwise_conv2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x4xs32 [[[[-16, 65, 16, -1], [-17, 37, 90, -59]], [[-14, 26, -72, 18], [-17, 77, 70, -51]]]]
func.func @depthwise_conv2d() -> tensor<1x2x2x4xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[0, 6], [-4, -8], [-7, 8]], [[3, -8], [-2, 2], [-1, 5]], [[4, -5], [-8, -8], [6, 1]]]]> : tensor<1x3x3x2xi8>}> : () -> tensor<1x3x3x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-3, -5], [9, -5]], [[4, -6], [-4, 4]]], [[[2, -5], [-8, 4]], [[0, -5], [5, -4]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %2 = "tosa.const"() <{values = dense<[7, 5, 6, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %3 = "tosa.const"() <{values = dense<[4]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[-1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.depthwise_conv2d %0, %1, %2, %3, %4 {pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>, acc_type = i32} : (tensor<1x3x3x2xi8>, tensor<2x2x2x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x4xi32>
  return %y : tensor<1x2x2x4xi32>
}

// CHECK-LABEL: @transpose_conv2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x4x3x2xs32 [[[[-4, 9], [-4, 9], [-4, 9]], [[-12, 94], [-4, -44], [-22, 19]], [[-13, 19], [39, -7], [-8, 15]], [[-86, 119], [-19, -98], [14, 4]]]]
func.func @transpose_conv2d() -> tensor<1x4x3x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[6, -1], [0, 6]], [[3, -5], [-6, 3]]]]> : tensor<1x2x2x2xi8>}> : () -> tensor<1x2x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[8, -4], [6, 1], [-4, -7]], [[6, -1], [7, 8], [7, 2]]], [[[-7, 2], [9, -8], [0, 2]], [[8, -1], [6, -1], [0, 1]]]]> : tensor<2x2x3x2xi8>}> : () -> tensor<2x2x3x2xi8>
  %2 = "tosa.const"() <{values = dense<[-4, 9]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %3 = "tosa.const"() <{values = dense<[2]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[-1]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.transpose_conv2d %0, %1, %2, %3, %4 {out_pad = array<i64: 1, -1, -1, 0>, stride = array<i64: 2, 1>, acc_type = i32} : (tensor<1x2x2x2xi8>, tensor<2x2x3x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x3x2xi32>
  return %y : tensor<1x4x3x2xi32>
}

// CHECK-LABEL: @matmul_zero_points{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2x2xs32 [[[-1, -58], [-52, -36]], [[7, -13], [8, -14]]]
func.func @matmul_zero_points() -> tensor<2x2x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[-9, 6, 8], [-1, 1, -1]], [[5, 0, 7], [2, 2, -1]]]> : tensor<2x2x3xi8>}> : () -> tensor<2x2x3xi8>
  %1 = "tosa.const"() <{values = dense<[[[2, 4], [2, -4], [5, 2]], [[1, 7], [-5, 7], [-4, -3]]]> : tensor<2x3x2xi8>}> : () -> tensor<2x3x2xi8>
  %2 = "tosa.const"() <{values = dense<[3]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<[-2]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.matmul %0, %1, %2, %3 : (tensor<2x2x3xi8>, tensor<2x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x2x2xi32>
  return %y : tensor<2x2x2xi32>
}

// CHECK-LABEL: @matmul_needs_48_bits{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x1x1xs48 [[[-3221127168]]]
func.func @matmul_needs_48_bits() -> tensor<1x1x1xi48> {
  %0 = "tosa.const"() <{values = dense<[[[32767, 32767, 32767]]]> : tensor<1x1x3xi16>}> : () -> tensor<1x1x3xi16>
  %1 = "tosa.const"() <{values = dense<[[[-32768], [-32768], [-32768]]]> : tensor<1x3x1xi16>}> : () -> tensor<1x3x1xi16>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi16>}> : () -> tensor<1xi16>
  %y = tosa.matmul %0, %1, %2, %3 : (tensor<1x1x3xi16>, tensor<1x3x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x1x1xi48>
  return %y : tensor<1x1x1xi48>
}

// CHECK-LABEL: @matmul_widens_f16{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x1x1xf32 [[[67566]]]
func.func @matmul_widens_f16() -> tensor<1x1x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[[2047.0, 3.0]]]> : tensor<1x1x2xf16>}> : () -> tensor<1x1x2xf16>
  %1 = "tosa.const"() <{values = dense<[[[33.0], [5.0]]]> : tensor<1x2x1xf16>}> : () -> tensor<1x2x1xf16>
  %2 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf16>}> : () -> tensor<1xf16>
  %3 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf16>}> : () -> tensor<1xf16>
  %y = tosa.matmul %0, %1, %2, %3 : (tensor<1x1x2xf16>, tensor<1x2x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1xf32>
  return %y : tensor<1x1x1xf32>
}

// CHECK-LABEL: @avg_pool2d_skips_padding{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x2xf32 [[[[1, -0.5], [2, -5.5]], [[3.75, 1.5], [4, -3]]]]
func.func @avg_pool2d_skips_padding() -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() <{values = dense<[[[[2.0, 6.0], [0.0, -7.0], [4.0, -4.0]], [[9.0, 7.0], [4.0, 0.0], [8.0, -1.0]]]]> : tensor<1x2x3x2xf32>}> : () -> tensor<1x2x3x2xf32>
  %1 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.avg_pool2d %0, %1, %2 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 2>, pad = array<i64: 1, 0, 1, 1>, acc_type = f32} : (tensor<1x2x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @avg_pool2d_rounds_and_clips{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x1xs8 [[[[67], [127]], [[67], [127]]]]
func.func @avg_pool2d_rounds_and_clips() -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[1], [-2], [127]], [[2], [-5], [127]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1xi8>
  %1 = "tosa.const"() <{values = dense<[2]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<[70]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %0, %1, %2 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 2>, pad = array<i64: 1, 0, 1, 1>, acc_type = i32} : (tensor<1x2x3x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %y : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @max_pool2d_skips_padding{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x2x2xs8 [[[[-7, -2], [-7, -2]], [[-2, -2], [-2, -2]]]]
func.func @max_pool2d_skips_padding() -> tensor<1x2x2x2xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-9, -6], [-7, -2], [-7, -6]], [[-7, -9], [-2, -6], [-7, -9]]]]> : tensor<1x2x3x2xi8>}> : () -> tensor<1x2x3x2xi8>
  %y = tosa.max_pool2d %0 {kernel = array<i64: 2, 3>, stride = array<i64: 1, 2>, pad = array<i64: 1, 0, 1, 1>} : (tensor<1x2x3x2xi8>) -> tensor<1x2x2x2xi8>
  return %y : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @max_pool2d_propagates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x1x3x1xf32 [[[[nan], [nan], [-inf]]]]
func.func @max_pool2d_propagates() -> tensor<1x1x3x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[[[1.0], [0x7FC00000], [0x7FC00000], [0x7FC00000], [0xFF800000], [0xFF800000]]]]> : tensor<1x1x6x1xf32>}> : () -> tensor<1x1x6x1xf32>
  %y = tosa.max_pool2d %0 {kernel = array<i64: 1, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x6x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// CHECK-LABEL: @max_pool2d_ignores{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x1x3x1xf32 [[[[1], [nan], [-inf]]]]
func.func @max_pool2d_ignores() -> tensor<1x1x3x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[[[1.0], [0x7FC00000], [0x7FC00000], [0x7FC00000], [0xFF800000], [0xFF800000]]]]> : tensor<1x1x6x1xf32>}> : () -> tensor<1x1x6x1xf32>
  %y = tosa.max_pool2d %0 {kernel = array<i64: 1, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, nan_mode = IGNORE} : (tensor<1x1x6x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// CHECK-LABEL: @fft2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x4xf32 [[[-11, 5, 31, -21], [-17, -13, -19, 5]]]
// CHECK-NEXT{LITERAL}: result 1 = 1x2x4xf32 [[[11, -5, -19, 1], [17, 13, 15, -1]]]
func.func @fft2d() -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>) {
  %0 = "tosa.const"() <{values = dense<[[[-5.0, -6.0, 1.0, -4.0], [6.0, -3.0, 8.0, -8.0]]]> : tensor<1x2x4xf32>}> : () -> tensor<1x2x4xf32>
  %1 = "tosa.const"() <{values = dense<[[[4.0, 5.0, 2.0, 3.0], [-7.0, 9.0, -3.0, -2.0]]]> : tensor<1x2x4xf32>}> : () -> tensor<1x2x4xf32>
  %y, %z = tosa.fft2d %0, %1 {inverse = false} : (tensor<1x2x4xf32>, tensor<1x2x4xf32>) -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>)
  return %y, %z : tensor<1x2x4xf32>, tensor<1x2x4xf32>
}

// CHECK-LABEL: @fft2d_inverse{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x4xf32 [[[-11, -21, 31, 5], [-17, 5, -19, -13]]]
// CHECK-NEXT{LITERAL}: result 1 = 1x2x4xf32 [[[11, 1, -19, -5], [17, -1, 15, 13]]]
func.func @fft2d_inverse() -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>) {
  %0 = "tosa.const"() <{values = dense<[[[-5.0, -6.0, 1.0, -4.0], [6.0, -3.0, 8.0, -8.0]]]> : tensor<1x2x4xf32>}> : () -> tensor<1x2x4xf32>
  %1 = "tosa.const"() <{values = dense<[[[4.0, 5.0, 2.0, 3.0], [-7.0, 9.0, -3.0, -2.0]]]> : tensor<1x2x4xf32>}> : () -> tensor<1x2x4xf32>
  %y, %z = tosa.fft2d %0, %1 {inverse = true} : (tensor<1x2x4xf32>, tensor<1x2x4xf32>) -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>)
  return %y, %z : tensor<1x2x4xf32>, tensor<1x2x4xf32>
}

// CHECK-LABEL: @rfft2d{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2x5xf32 [[[14, 4.636039, -15, 17.36396, 4], [-8, -9.949747, 25, -0.05025253, -22]]]
// CHECK-NEXT{LITERAL}: result 1 = 1x2x5xf32 [[[0, 15.334524, 31, 31.334524, 0], [0, -5.8786798, 1, 10.121321, 0]]]
func.func @rfft2d() -> (tensor<1x2x5xf32>, tensor<1x2x5xf32>) {
  %0 = "tosa.const"() <{values = dense<[[[2.0, -9.0, 2.0, 3.0, -1.0, 4.0, -6.0, 8.0], [2.0, -8.0, 8.0, 0.0, -6.0, 0.0, 8.0, 7.0]]]> : tensor<1x2x8xf32>}> : () -> tensor<1x2x8xf32>
  %y, %z = tosa.rfft2d %0 : (tensor<1x2x8xf32>) -> (tensor<1x2x5xf32>, tensor<1x2x5xf32>)
  return %y, %z : tensor<1x2x5xf32>, tensor<1x2x5xf32>
}

// CHECK-LABEL: @resize_bilinear{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x4x3x1xf32 [[[[1], [-1.5], [-4]], [[3], [0.75], [-1.5]], [[7], [5.25], [3.5]], [[9], [7.5], [6]]]]
func.func @resize_bilinear() -> tensor<1x4x3x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[[[1.0], [-4.0]], [[9.0], [6.0]]]]> : tensor<1x2x2x1xf32>}> : () -> tensor<1x2x2x1xf32>
  %1 = tosa.const_shape {values = dense<[4, 2, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %0, %1, %2, %3 {mode = BILINEAR} : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x3x1xf32>
  return %y : tensor<1x4x3x1xf32>
}

// CHECK-LABEL: @resize_bilinear_leaves_integers_scaled{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x4x3x1xs32 [[[[8], [-12], [-32]], [[24], [6], [-12]], [[56], [42], [28]], [[72], [60], [48]]]]
func.func @resize_bilinear_leaves_integers_scaled() -> tensor<1x4x3x1xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[1], [-4]], [[9], [6]]]]> : tensor<1x2x2x1xi8>}> : () -> tensor<1x2x2x1xi8>
  %1 = tosa.const_shape {values = dense<[4, 2, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %0, %1, %2, %3 {mode = BILINEAR} : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x3x1xi32>
  return %y : tensor<1x4x3x1xi32>
}

// CHECK-LABEL: @resize_nearest{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x4x3x1xs16 [[[[1], [-4], [-4]], [[1], [-4], [-4]], [[9], [6], [6]], [[9], [6], [6]]]]
func.func @resize_nearest() -> tensor<1x4x3x1xi16> {
  %0 = "tosa.const"() <{values = dense<[[[[1], [-4]], [[9], [6]]]]> : tensor<1x2x2x1xi16>}> : () -> tensor<1x2x2x1xi16>
  %1 = tosa.const_shape {values = dense<[4, 2, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[-1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %0, %1, %2, %3 {mode = NEAREST_NEIGHBOR} : (tensor<1x2x2x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x3x1xi16>
  return %y : tensor<1x4x3x1xi16>
}
