// The folds that never make a program larger.
// A rule fires in the function of its name, and must not in those named no_RULE. Every operator
// that remains is listed in a CHECK line.

// RUN: tensorcheck opt --split-input-file --tosa-layerwise-constant-fold %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --tosa-layerwise-constant-fold %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin

// 100 * 100 widens before it multiplies, and true is 1.
// CHECK-LABEL: @splat_elementwise(
// CHECK: dense<10000> : tensor<2xi32>
// CHECK: dense<1> : tensor<3xi32>
// CHECK: dense<-2.500000e+00> : tensor<3x2xf32>
func.func @splat_elementwise() -> (tensor<2xi32>, tensor<3xi32>, tensor<3x2xf32>) {
  %c0 = "tosa.const"() <{values = dense<100> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %c0, %c0, %c1 : (tensor<2xi8>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi32>
  %c2 = "tosa.const"() <{values = dense<true> : tensor<3xi1>}> : () -> tensor<3xi1>
  %1 = tosa.cast %c2 : (tensor<3xi1>) -> tensor<3xi32>
  %c3 = "tosa.const"() <{values = dense<1.5> : tensor<3x1xf32>}> : () -> tensor<3x1xf32>
  %c4 = "tosa.const"() <{values = dense<4.0> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
  %2 = tosa.sub %c3, %c4 : (tensor<3x1xf32>, tensor<1x2xf32>) -> tensor<3x2xf32>
  return %0, %1, %2 : tensor<2xi32>, tensor<3xi32>, tensor<3x2xf32>
}

// -----

// CHECK-LABEL: @no_splat_elementwise(
// CHECK: tosa.add %
func.func @no_splat_elementwise() -> tensor<2xi32> {
  %c0 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %c1 = "tosa.const"() <{values = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = tosa.add %c0, %c1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

// CHECK-LABEL: @splat_movement(
// CHECK: dense<3> : tensor<8xi8>
func.func @splat_movement() -> tensor<8xi8> {
  %c0 = "tosa.const"() <{values = dense<3> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c1 = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %c0, %c1 : (tensor<2xi8>, !tosa.shape<1>) -> tensor<8xi8>
  return %0 : tensor<8xi8>
}

// -----

// CHECK-LABEL: @no_splat_movement(
// CHECK: tosa.tile %
func.func @no_splat_movement() -> tensor<?xi8> {
  %c0 = "tosa.const"() <{values = dense<3> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c1 = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %c0, %c1 : (tensor<2xi8>, !tosa.shape<1>) -> tensor<?xi8>
  return %0 : tensor<?xi8>
}

// -----

// CHECK-LABEL: @constant_reshape(
// CHECK{LITERAL}: dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
func.func @constant_reshape() -> tensor<2x2xi32> {
  %c0 = "tosa.const"() <{values = dense<[1, 2, 3, 4]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %c1 = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %c0, %c1 : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// -----

// CHECK-LABEL: @no_constant_reshape(
// CHECK: tosa.reshape %
// CHECK: tosa.reshape %
func.func @no_constant_reshape() -> (tensor<2x2xi32>, tensor<4x1xi32>) {
  %c0 = "tosa.const"() <{values = dense<[1, 2, 3, 4]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %c1 = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %c0, %c1 : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
  %c2 = tosa.const_shape {values = dense<[4, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %c0, %c2 : (tensor<4xi32>, !tosa.shape<2>) -> tensor<4x1xi32>
  return %0, %1 : tensor<2x2xi32>, tensor<4x1xi32>
}

// -----

// CHECK-LABEL: @constant_element(
// CHECK: dense<4> : tensor<1x1xi32>
func.func @constant_element() -> tensor<1x1xi32> {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %c1 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c2 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %c0, %c1, %c2 : (tensor<2x3xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1xi32>
  return %0 : tensor<1x1xi32>
}

// -----

// CHECK-LABEL: @no_constant_element(
// CHECK: tosa.slice %
func.func @no_constant_element() -> tensor<1x2xi32> {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %c1 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c2 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %c0, %c1, %c2 : (tensor<2x3xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2xi32>
  return %0 : tensor<1x2xi32>
}

// -----

// CHECK-LABEL: @constant_transpose(
// CHECK{LITERAL}: dense<[[1, 4], [2, 5], [3, 6]]>
func.func @constant_transpose() -> tensor<3x2xi32> {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = tosa.transpose %c0 {perms = array<i32: 1, 0>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// -----

// CHECK-LABEL: @no_constant_transpose(
// CHECK: tosa.transpose %
// CHECK: tosa.abs %
func.func @no_constant_transpose() -> (tensor<3x2xi32>, tensor<2x3xi32>) {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = tosa.transpose %c0 {perms = array<i32: 1, 0>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %1 = tosa.abs %c0 : (tensor<2x3xi32>) -> tensor<2x3xi32>
  return %0, %1 : tensor<3x2xi32>, tensor<2x3xi32>
}

// -----

// CHECK-LABEL: @constant_reciprocal(
// CHECK: dense<[2.500000e-01, -2.000000e+00, 0.000000e+00]>
func.func @constant_reciprocal() -> tensor<3xf32> {
  %c0 = "tosa.const"() <{values = dense<[4.0, -0.5, 0x7F800000]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %0 = tosa.reciprocal %c0 : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @no_constant_reciprocal(
// CHECK: tosa.reciprocal %
// CHECK: tosa.abs %
func.func @no_constant_reciprocal() -> (tensor<2xf32>, tensor<2xf32>) {
  %c0 = "tosa.const"() <{values = dense<[4.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %0 = tosa.reciprocal %c0 : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.abs %c0 : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @constant_reduction(
// CHECK{LITERAL}: dense<[[6], [15]]>
func.func @constant_reduction() -> tensor<2x1xi32> {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = tosa.reduce_sum %c0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x1xi32>
  return %0 : tensor<2x1xi32>
}

// -----

// CHECK-LABEL: @no_constant_reduction(
// CHECK: tosa.reduce_sum %
// CHECK: tosa.reduce_max %
func.func @no_constant_reduction() -> (tensor<2x1xi32>, tensor<1x3xi32>) {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = tosa.reduce_sum %c0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x1xi32>
  %1 = tosa.reduce_max %c0 {axis = 0 : i32} : (tensor<2x3xi32>) -> tensor<1x3xi32>
  return %0, %1 : tensor<2x1xi32>, tensor<1x3xi32>
}
