// --fold-constants on operators that move, reduce and multiply.
// The expected values follow from the pseudocode of TOSA 1.0.1.

// RUN: tensorcheck opt --split-input-file --fold-constants %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --fold-constants %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin

// CHECK-LABEL: @movement(
// CHECK{LITERAL}: dense<[[3, 2, 1], [6, 5, 4]]>
// CHECK{LITERAL}: dense<[[2, 3], [5, 6]]>
// CHECK{LITERAL}: dense<[[1, 2, 1, 2], [1, 2, 1, 2]]>
// CHECK{LITERAL}: dense<[[1, 2, 3, 7], [4, 5, 6, 8]]>
// CHECK{LITERAL}: dense<[[9, 9, 9], [1, 2, 9]]>
func.func @movement() -> (tensor<2x3xi32>, tensor<2x2xi32>, tensor<2x4xi32>, tensor<2x4xi32>, tensor<2x3xi32>) {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = tosa.reverse %c0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %c1 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c2 = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %c0, %c1, %c2 : (tensor<2x3xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xi32>
  %c3 = "tosa.const"() <{values = dense<[[1, 2]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %c4 = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.tile %c3, %c4 : (tensor<1x2xi32>, !tosa.shape<2>) -> tensor<2x4xi32>
  %c5 = "tosa.const"() <{values = dense<[[7], [8]]> : tensor<2x1xi32>}> : () -> tensor<2x1xi32>
  %3 = tosa.concat %c0, %c5 {axis = 1 : i32} : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x4xi32>
  %c6 = tosa.const_shape {values = dense<[1, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c7 = "tosa.const"() <{values = dense<9> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.pad %c3, %c6, %c7 : (tensor<1x2xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<2x3xi32>
  return %0, %1, %2, %3, %4 : tensor<2x3xi32>, tensor<2x2xi32>, tensor<2x4xi32>, tensor<2x4xi32>, tensor<2x3xi32>
}

// -----

// CHECK-LABEL: @indexing(
// CHECK{LITERAL}: dense<[[[2], [2]], [[3], [4]]]>
// CHECK{LITERAL}: dense<[[[1], [8]], [[9], [4]]]>
func.func @indexing() -> (tensor<2x2x1xi32>, tensor<2x2x1xi32>) {
  %c0 = "tosa.const"() <{values = dense<[[[1], [2]], [[3], [4]]]> : tensor<2x2x1xi32>}> : () -> tensor<2x2x1xi32>
  %c1 = "tosa.const"() <{values = dense<[[1, 1], [0, 1]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %0 = tosa.gather %c0, %c1 : (tensor<2x2x1xi32>, tensor<2x2xi32>) -> tensor<2x2x1xi32>
  %c2 = "tosa.const"() <{values = dense<[[1], [0]]> : tensor<2x1xi32>}> : () -> tensor<2x1xi32>
  %c3 = "tosa.const"() <{values = dense<[[[8]], [[9]]]> : tensor<2x1x1xi32>}> : () -> tensor<2x1x1xi32>
  %1 = tosa.scatter %c0, %c2, %c3 : (tensor<2x2x1xi32>, tensor<2x1xi32>, tensor<2x1x1xi32>) -> tensor<2x2x1xi32>
  return %0, %1 : tensor<2x2x1xi32>, tensor<2x2x1xi32>
}

// -----

// The first of equal maxima wins, and a NaN beats all unless it is ignored.
// CHECK-LABEL: @reductions(
// CHECK: dense<[1, 2]>
// CHECK: dense<[1, 0]>
// CHECK{LITERAL}: dense<[[1.000000e+00, 0.000000e+00, 3.000000e+00]]>
// CHECK: dense<-9.000000e+00>
// CHECK{LITERAL}: dense<[[true], [false]]>
func.func @reductions() -> (tensor<2xi32>, tensor<2xi32>, tensor<1x3xf32>, tensor<1xf32>, tensor<2x1xi1>) {
  %c0 = "tosa.const"() <{values = dense<[[1.0, 3.0, 3.0], [2.0, 0.0, 0x7FC00000]]> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %0 = tosa.argmax %c0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2xi32>
  %1 = tosa.argmax %c0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2xi32>
  %2 = tosa.reduce_min %c0 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<1x3xf32>
  %c1 = "tosa.const"() <{values = dense<[1.5, -2.0, 3.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %3 = tosa.reduce_product %c1 {axis = 0 : i32} : (tensor<3xf32>) -> tensor<1xf32>
  %c2 = "tosa.const"() <{values = dense<[[true, true], [true, false]]> : tensor<2x2xi1>}> : () -> tensor<2x2xi1>
  %4 = tosa.reduce_all %c2 {axis = 1 : i32} : (tensor<2x2xi1>) -> tensor<2x1xi1>
  return %0, %1, %2, %3, %4 : tensor<2xi32>, tensor<2xi32>, tensor<1x3xf32>, tensor<1xf32>, tensor<2x1xi1>
}

// -----

// Less the zero point 1, the windows hold (0, 3) and (1, 2, 4, 5); their means round to 2 and 3.
// CHECK-LABEL: @pools(
// CHECK{LITERAL}: dense<[[[[4], [6]]]]>
// CHECK{LITERAL}: dense<[[[[12], [13]]]]>
// CHECK{LITERAL}: dense<[[[[4.000000e+00], [5.500000e+00]]]]>
func.func @pools() -> (tensor<1x1x2x1xi8>, tensor<1x1x2x1xi8>, tensor<1x1x2x1xf32>) {
  %c0 = "tosa.const"() <{values = dense<[[[[1], [2], [3]], [[4], [5], [6]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1xi8>
  %0 = tosa.max_pool2d %c0 {kernel = array<i64: 2, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 0>} : (tensor<1x2x3x1xi8>) -> tensor<1x1x2x1xi8>
  %c1 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<10> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.avg_pool2d %c0, %c1, %c2 {kernel = array<i64: 2, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 0>, acc_type = i32} : (tensor<1x2x3x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi8>
  %c3 = "tosa.const"() <{values = dense<[[[[4.0], [7.0]]]]> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %c4 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.avg_pool2d %c3, %c4, %c4 {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>, acc_type = f32} : (tensor<1x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x2x1xf32>
  return %0, %1, %2 : tensor<1x1x2x1xi8>, tensor<1x1x2x1xi8>, tensor<1x1x2x1xf32>
}

// -----

// Less their zero points, the rows are (0, 1, 2) and (3, 4, 5) and the weights (1, 10).
// CHECK-LABEL: @conv2d(
// CHECK{LITERAL}: dense<[[[[110], [120]], [[140], [153]]]]>
func.func @conv2d() -> tensor<1x2x2x1xi32> {
  %c0 = "tosa.const"() <{values = dense<[[[[1], [2], [3]], [[4], [5], [6]]]]> : tensor<1x2x3x1xi8>}> : () -> tensor<1x2x3x1xi8>
  %c1 = "tosa.const"() <{values = dense<[[[[3], [12]]]]> : tensor<1x1x2x1xi8>}> : () -> tensor<1x1x2x1xi8>
  %c2 = "tosa.const"() <{values = dense<100> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c3 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c4 = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %c0, %c1, %c2, %c3, %c4 {pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 2>, acc_type = i32} : (tensor<1x2x3x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  return %0 : tensor<1x2x2x1xi32>
}

// -----

// CHECK-LABEL: @other_convolutions(
// CHECK{LITERAL}: dense<[[[[3, 4, 10, 112]]]]>
// CHECK{LITERAL}: dense<[[[[10], [102], [20], [200], [0]]]]>
// CHECK{LITERAL}: dense<[[[[[10]]], [[[21]]]]]>
func.func @other_convolutions() -> (tensor<1x1x1x4xi32>, tensor<1x1x5x1xi32>, tensor<1x2x1x1x1xi32>) {
  %c0 = "tosa.const"() <{values = dense<[[[[1, 2]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %c1 = "tosa.const"() <{values = dense<[[[[3, 4], [5, 6]]]]> : tensor<1x1x2x2xi8>}> : () -> tensor<1x1x2x2xi8>
  %c2 = "tosa.const"() <{values = dense<[0, 0, 0, 100]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.depthwise_conv2d %c0, %c1, %c2, %c3, %c3 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x1x2xi8>, tensor<1x1x2x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x4xi32>
  %c4 = "tosa.const"() <{values = dense<[[[[1], [2]]]]> : tensor<1x1x2x1xi8>}> : () -> tensor<1x1x2x1xi8>
  %c5 = "tosa.const"() <{values = dense<[[[[1], [10], [100]]]]> : tensor<1x1x3x1xi8>}> : () -> tensor<1x1x3x1xi8>
  %c6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.transpose_conv2d %c4, %c5, %c6, %c3, %c3 {out_pad = array<i64: 0, 0, -1, 1>, stride = array<i64: 1, 2>, acc_type = i32} : (tensor<1x1x2x1xi8>, tensor<1x1x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x5x1xi32>
  %c7 = "tosa.const"() <{values = dense<[[[[[1]]], [[[2]]]]]> : tensor<1x2x1x1x1xi8>}> : () -> tensor<1x2x1x1x1xi8>
  %c8 = "tosa.const"() <{values = dense<[[[[[1]]], [[[10]]]]]> : tensor<1x2x1x1x1xi8>}> : () -> tensor<1x2x1x1x1xi8>
  %2 = tosa.conv3d %c7, %c8, %c6, %c3, %c3 {pad = array<i64: 1, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>, acc_type = i32} : (tensor<1x2x1x1x1xi8>, tensor<1x2x1x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1x1x1xi32>
  return %0, %1, %2 : tensor<1x1x1x4xi32>, tensor<1x1x5x1xi32>, tensor<1x2x1x1x1xi32>
}

// -----

// CHECK-LABEL: @matmul(
// CHECK{LITERAL}: dense<[[[7, 10]], [[43, 50]]]>
// CHECK: dense<4294705156> : tensor<1x1x1xi48>
func.func @matmul() -> (tensor<2x1x2xi32>, tensor<1x1x1xi48>) {
  %c0 = "tosa.const"() <{values = dense<[[[2, 3]], [[4, 5]]]> : tensor<2x1x2xi8>}> : () -> tensor<2x1x2xi8>
  %c1 = "tosa.const"() <{values = dense<[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]> : tensor<2x2x2xi8>}> : () -> tensor<2x2x2xi8>
  %c2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.matmul %c0, %c1, %c2, %c3 : (tensor<2x1x2xi8>, tensor<2x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x1x2xi32>
  %c4 = "tosa.const"() <{values = dense<32767> : tensor<1x1x4xi16>}> : () -> tensor<1x1x4xi16>
  %c5 = "tosa.const"() <{values = dense<32767> : tensor<1x4x1xi16>}> : () -> tensor<1x4x1xi16>
  %c6 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = tosa.matmul %c4, %c5, %c6, %c6 : (tensor<1x1x4xi16>, tensor<1x4x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x1x1xi48>
  return %0, %1 : tensor<2x1x2xi32>, tensor<1x1x1xi48>
}

// -----

// CHECK-LABEL: @fourier(
// CHECK{LITERAL}: dense<[[[1.100000e+01, -2.000000e+00, -3.000000e+00]]]>
// CHECK{LITERAL}: dense<[[[0.000000e+00, 3.000000e+00, 0.000000e+00]]]>
// CHECK{LITERAL}: dense<[[[1.000000e+00], [0.000000e+00], [-1.000000e+00], [0.000000e+00]]]>
// CHECK{LITERAL}: dense<[[[2.000000e+00], [3.000000e+00], [2.000000e+00], [1.000000e+00]]]>
func.func @fourier() -> (tensor<1x1x3xf32>, tensor<1x1x3xf32>, tensor<1x4x1xf32>, tensor<1x4x1xf32>) {
  %c0 = "tosa.const"() <{values = dense<[[[1.0, 2.0, 3.0, 5.0]]]> : tensor<1x1x4xf32>}> : () -> tensor<1x1x4xf32>
  %0, %1 = tosa.rfft2d %c0 : (tensor<1x1x4xf32>) -> (tensor<1x1x3xf32>, tensor<1x1x3xf32>)
  %c1 = "tosa.const"() <{values = dense<[[[0.0], [1.0], [0.0], [0.0]]]> : tensor<1x4x1xf32>}> : () -> tensor<1x4x1xf32>
  %c2 = "tosa.const"() <{values = dense<[[[2.0], [0.0], [0.0], [0.0]]]> : tensor<1x4x1xf32>}> : () -> tensor<1x4x1xf32>
  %2, %3 = tosa.fft2d %c1, %c2 {inverse = true} : (tensor<1x4x1xf32>, tensor<1x4x1xf32>) -> (tensor<1x4x1xf32>, tensor<1x4x1xf32>)
  return %0, %1, %2, %3 : tensor<1x1x3xf32>, tensor<1x1x3xf32>, tensor<1x4x1xf32>, tensor<1x4x1xf32>
}

// -----

// The first halves and quarters by channel. The second scales by 1/4, where double rounding takes
// 1/4 up and -1/2 down. The third reads -56 as 200, less the zero point 128.
// CHECK-LABEL: @rescale(
// CHECK{LITERAL}: dense<[[4, 2], [127, 0]]>
// CHECK: dense<[1, -1]>
// CHECK: dense<[72, -127]>
func.func @rescale() -> (tensor<2x2xi8>, tensor<2xi32>, tensor<2xi8>) {
  %c0 = "tosa.const"() <{values = dense<[[5, 5], [1000, -6]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %c1 = "tosa.const"() <{values = dense<[16384, 16384]> : tensor<2xi16>}> : () -> tensor<2xi16>
  %c2 = "tosa.const"() <{values = dense<[15, 16]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c4 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %c0, %c1, %c2, %c3, %c4 {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (tensor<2x2xi32>, tensor<2xi16>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x2xi8>
  %c5 = "tosa.const"() <{values = dense<[1, -2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %c6 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c7 = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.rescale %c5, %c6, %c7, %c3, %c3 {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %c8 = "tosa.const"() <{values = dense<[-56, 1]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c9 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c10 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c11 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.rescale %c8, %c6, %c9, %c10, %c11 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %0, %1, %2 : tensor<2x2xi8>, tensor<2xi32>, tensor<2xi8>
}

// -----

// The tables are built here too: 0, 1, 2, 3 over and over, and 0, 10, 20 over and over.
// CHECK-LABEL: @table(
// CHECK: dense<[0, 3, 2]>
// CHECK: dense<[0, 10, 1280]>
func.func @table() -> (tensor<3xi8>, tensor<3xi32>) {
  %c0 = "tosa.const"() <{values = dense<[0, 1, 2, 3]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %c1 = tosa.const_shape {values = dense<[64]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %c0, %c1 : (tensor<4xi8>, !tosa.shape<1>) -> tensor<256xi8>
  %c2 = "tosa.const"() <{values = dense<[-128, -1, 6]> : tensor<3xi8>}> : () -> tensor<3xi8>
  %1 = tosa.table %c2, %0 : (tensor<3xi8>, tensor<256xi8>) -> tensor<3xi8>
  %c3 = "tosa.const"() <{values = dense<[0, 10, 20]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %c4 = tosa.const_shape {values = dense<[171]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.tile %c3, %c4 : (tensor<3xi16>, !tosa.shape<1>) -> tensor<513xi16>
  %c5 = "tosa.const"() <{values = dense<[-32768, -32767, -32448]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %3 = tosa.table %c5, %2 : (tensor<3xi16>, tensor<513xi16>) -> tensor<3xi32>
  return %1, %3 : tensor<3xi8>, tensor<3xi32>
}

// -----

// Integer results are scaled by the numerators, here 1 and 2.
// CHECK-LABEL: @resize(
// CHECK{LITERAL}: dense<[[[[4], [10], [16]]]]>
// CHECK{LITERAL}: dense<[[[[2], [2], [8], [8]]]]>
// CHECK{LITERAL}: dense<[[[[3.500000e+00], [8.000000e+00]]]]>
func.func @resize() -> (tensor<1x1x3x1xi32>, tensor<1x1x4x1xi8>, tensor<1x1x2x1xf32>) {
  %c0 = "tosa.const"() <{values = dense<[[[[2], [8]]]]> : tensor<1x1x2x1xi8>}> : () -> tensor<1x1x2x1xi8>
  %c1 = tosa.const_shape {values = dense<[1, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %c0, %c1, %c2, %c2 {mode = BILINEAR} : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x3x1xi32>
  %c3 = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.resize %c0, %c1, %c3, %c2 {mode = NEAREST_NEIGHBOR} : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x4x1xi8>
  %c4 = "tosa.const"() <{values = dense<[[[[2.0], [8.0]]]]> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %c5 = tosa.const_shape {values = dense<[1, 1, 4, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c6 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.resize %c4, %c5, %c6, %c2 {mode = BILINEAR} : (tensor<1x1x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x2x1xf32>
  return %0, %1, %2 : tensor<1x1x3x1xi32>, tensor<1x1x4x1xi8>, tensor<1x1x2x1xf32>
}

// -----

// The sum overflows f32, and the mean does not.
// CHECK-LABEL: @average_of_large_numbers(
// CHECK: dense<2.000000e+38> : tensor<1x1x1x1xf32>
func.func @average_of_large_numbers() -> tensor<1x1x1x1xf32> {
  %x = "tosa.const"() <{values = dense<2.0e38> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.avg_pool2d %x, %zp, %zp {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, acc_type = f32} : (tensor<1x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return %0 : tensor<1x1x1x1xf32>
}
