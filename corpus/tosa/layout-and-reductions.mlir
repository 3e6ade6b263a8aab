// Known answers for data movement and reductions. The expected values follow from the pseudocode of TOSA 1.0.1, and
// were not taken from tensorcheck.

// RUN: tensorcheck run %s | FileCheck %s
// RUN: tensorcheck opt %s --mlir-print-op-generic | tensorcheck run - | FileCheck %s
// RUN: tensorcheck verify %s --optimizer builtin --out %t | FileCheck %s --check-prefix=FOLDED
// FOLDED: 22 passed, 0 failed, 0 unsupported, 0 undetermined

// CHECK-LABEL: @concat{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x4xs32 [[1, 2, 3, 7], [4, 5, 6, 8]]
func.func @concat() -> tensor<2x4xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %1 = "tosa.const"() <{values = dense<[[7], [8]]> : tensor<2x1xi32>}> : () -> tensor<2x1xi32>
  %y = tosa.concat %0, %1 {axis = 1 : i32} : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}

// CHECK-LABEL: @pad{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x5xs32 [[9, 9, 9, 9, 9], [1, 2, 3, 9, 9], [4, 5, 6, 9, 9]]
func.func @pad() -> tensor<3x5xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %1 = tosa.const_shape {values = dense<[1, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = "tosa.const"() <{values = dense<[9]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = tosa.pad %0, %1, %2 : (tensor<2x3xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<3x5xi32>
  return %y : tensor<3x5xi32>
}

// CHECK-LABEL: @reshape{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x2xs32 [[1, 2], [3, 4], [5, 6]]
func.func @reshape() -> tensor<3x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %1 = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.reshape %0, %1 : (tensor<2x3xi32>, !tosa.shape<2>) -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

// CHECK-LABEL: @reverse{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x3xs32 [[3, 2, 1], [6, 5, 4]]
func.func @reverse() -> tensor<2x3xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %y = tosa.reverse %0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CHECK-LABEL: @slice{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x2xs32 [[5, 6]]
func.func @slice() -> tensor<1x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %1 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.slice %0, %1, %2 : (tensor<2x3xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2xi32>
  return %y : tensor<1x2xi32>
}

// CHECK-LABEL: @tile{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 4x4xs32 [[1, 2, 1, 2], [3, 4, 3, 4], [1, 2, 1, 2], [3, 4, 3, 4]]
func.func @tile() -> tensor<4x4xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %1 = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.tile %0, %1 : (tensor<2x2xi32>, !tosa.shape<2>) -> tensor<4x4xi32>
  return %y : tensor<4x4xi32>
}

// CHECK-LABEL: @transpose{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2x3xs32 [[[0, 2, 4], [6, 8, 10]], [[1, 3, 5], [7, 9, 11]]]
func.func @transpose() -> tensor<2x2x3xi32> {
  %0 = "tosa.const"() <{values = dense<[[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]> : tensor<2x3x2xi32>}> : () -> tensor<2x3x2xi32>
  %y = tosa.transpose %0 {perms = array<i32: 2, 0, 1>} : (tensor<2x3x2xi32>) -> tensor<2x2x3xi32>
  return %y : tensor<2x2x3xi32>
}

// CHECK-LABEL: @gather{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x2x2xs32 [[[4, 5], [0, 1]], [[8, 9], [8, 9]]]
func.func @gather() -> tensor<2x2x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]> : tensor<2x3x2xi32>}> : () -> tensor<2x3x2xi32>
  %1 = "tosa.const"() <{values = dense<[[2, 0], [1, 1]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %y = tosa.gather %0, %1 : (tensor<2x3x2xi32>, tensor<2x2xi32>) -> tensor<2x2x2xi32>
  return %y : tensor<2x2x2xi32>
}

// CHECK-LABEL: @scatter{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x3x2xs32 [[[22, 23], [2, 3], [20, 21]], [[6, 7], [24, 25], [26, 27]]]
func.func @scatter() -> tensor<2x3x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]> : tensor<2x3x2xi32>}> : () -> tensor<2x3x2xi32>
  %1 = "tosa.const"() <{values = dense<[[2, 0], [1, 2]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %2 = "tosa.const"() <{values = dense<[[[20, 21], [22, 23]], [[24, 25], [26, 27]]]> : tensor<2x2x2xi32>}> : () -> tensor<2x2x2xi32>
  %y = tosa.scatter %0, %1, %2 : (tensor<2x3x2xi32>, tensor<2x2xi32>, tensor<2x2x2xi32>) -> tensor<2x3x2xi32>
  return %y : tensor<2x3x2xi32>
}

// CHECK-LABEL: @argmax_takes_the_first{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2xs32 [1, 0]
func.func @argmax_takes_the_first() -> tensor<2xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, -128], [7, -128], [7, -128]]> : tensor<3x2xi8>}> : () -> tensor<3x2xi8>
  %y = tosa.argmax %0 {axis = 0 : i32} : (tensor<3x2xi8>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @argmax_propagates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs32 [1, 1, 0]
func.func @argmax_propagates() -> tensor<3xi32> {
  %0 = "tosa.const"() <{values = dense<[[1.0, 5.0, 5.0], [2.0, 0x7FC00000, 0x7FC00000], [0x7FC00000, 0xFF800000, 0xFF800000]]> : tensor<3x3xf32>}> : () -> tensor<3x3xf32>
  %y = tosa.argmax %0 {axis = 1 : i32} : (tensor<3x3xf32>) -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// CHECK-LABEL: @argmax_ignores{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3xs32 [1, 0, 1]
func.func @argmax_ignores() -> tensor<3xi32> {
  %0 = "tosa.const"() <{values = dense<[[1.0, 5.0, 5.0], [2.0, 0x7FC00000, 0x7FC00000], [0x7FC00000, 0xFF800000, 0xFF800000]]> : tensor<3x3xf32>}> : () -> tensor<3x3xf32>
  %y = tosa.argmax %0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<3x3xf32>) -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// CHECK-LABEL: @reduce_all{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x1xbool [[1], [0], [0]]
func.func @reduce_all() -> tensor<3x1xi1> {
  %0 = "tosa.const"() <{values = dense<[[true, true], [true, false], [false, false]]> : tensor<3x2xi1>}> : () -> tensor<3x2xi1>
  %y = tosa.reduce_all %0 {axis = 1 : i32} : (tensor<3x2xi1>) -> tensor<3x1xi1>
  return %y : tensor<3x1xi1>
}

// CHECK-LABEL: @reduce_any{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x1xbool [[1], [1], [0]]
func.func @reduce_any() -> tensor<3x1xi1> {
  %0 = "tosa.const"() <{values = dense<[[true, true], [true, false], [false, false]]> : tensor<3x2xi1>}> : () -> tensor<3x2xi1>
  %y = tosa.reduce_any %0 {axis = 1 : i32} : (tensor<3x2xi1>) -> tensor<3x1xi1>
  return %y : tensor<3x1xi1>
}

// CHECK-LABEL: @reduce_max_propagates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x1xf32 [[5], [nan], [nan]]
func.func @reduce_max_propagates() -> tensor<3x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[1.0, 5.0, 5.0], [2.0, 0x7FC00000, 0x7FC00000], [0x7FC00000, 0xFF800000, 0xFF800000]]> : tensor<3x3xf32>}> : () -> tensor<3x3xf32>
  %y = tosa.reduce_max %0 {axis = 1 : i32} : (tensor<3x3xf32>) -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

// CHECK-LABEL: @reduce_max_ignores{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x1xf32 [[5], [2], [-inf]]
func.func @reduce_max_ignores() -> tensor<3x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[1.0, 5.0, 5.0], [2.0, 0x7FC00000, 0x7FC00000], [0x7FC00000, 0xFF800000, 0xFF800000]]> : tensor<3x3xf32>}> : () -> tensor<3x3xf32>
  %y = tosa.reduce_max %0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<3x3xf32>) -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

// CHECK-LABEL: @reduce_min_propagates{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x1xf32 [[1], [nan], [nan]]
func.func @reduce_min_propagates() -> tensor<3x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[1.0, 5.0, 5.0], [2.0, 0x7FC00000, 0x7FC00000], [0x7FC00000, 0xFF800000, 0xFF800000]]> : tensor<3x3xf32>}> : () -> tensor<3x3xf32>
  %y = tosa.reduce_min %0 {axis = 1 : i32} : (tensor<3x3xf32>) -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

// CHECK-LABEL: @reduce_min_ignores{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 3x1xf32 [[1], [2], [-inf]]
func.func @reduce_min_ignores() -> tensor<3x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[1.0, 5.0, 5.0], [2.0, 0x7FC00000, 0x7FC00000], [0x7FC00000, 0xFF800000, 0xFF800000]]> : tensor<3x3xf32>}> : () -> tensor<3x3xf32>
  %y = tosa.reduce_min %0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<3x3xf32>) -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

// CHECK-LABEL: @reduce_product{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x1xf32 [[-9], [10]]
func.func @reduce_product() -> tensor<2x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[1.5, 2.0, -3.0], [4.0, 5.0, 0.5]]> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %y = tosa.reduce_product %0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @reduce_sum{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1x3xs32 [[5, 7, 9]]
func.func @reduce_sum() -> tensor<1x3xi32> {
  %0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %y = tosa.reduce_sum %0 {axis = 0 : i32} : (tensor<2x3xi32>) -> tensor<1x3xi32>
  return %y : tensor<1x3xi32>
}

// CHECK-LABEL: @reduce_sum_of_f32{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 2x1xf32 [[2.75], [-1]]
func.func @reduce_sum_of_f32() -> tensor<2x1xf32> {
  %0 = "tosa.const"() <{values = dense<[[0.5, 2.0, 0.25], [4.0, -8.0, 3.0]]> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %y = tosa.reduce_sum %0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @reduce_sum_of_bf16_is_wide{{$}}
// CHECK-NEXT{LITERAL}: result 0 = 1xbf16 [260]
func.func @reduce_sum_of_bf16_is_wide() -> tensor<1xbf16> {
  %0 = "tosa.const"() <{values = dense<[256.0, 1.0, 1.0, 1.0, 1.0]> : tensor<5xbf16>}> : () -> tensor<5xbf16>
  %y = tosa.reduce_sum %0 {axis = 0 : i32} : (tensor<5xbf16>) -> tensor<1xbf16>
  return %y : tensor<1xbf16>
}
