// Slices of slices, concats and pads.
// A rule fires in the function of its name, and must not in those named no_RULE. Every operator
// that remains is listed in a CHECK line.

// RUN: tensorcheck opt --split-input-file --canonicalize %s | FileCheck %s --implicit-check-not='= tosa.{{[a-z_0-9]+}} %%'
// RUN: %if mlir-opt-22 %{ tensorcheck opt --split-input-file --canonicalize %s | mlir-opt-22 --split-input-file -o /dev/null %}
// RUN: tensorcheck verify --split-input-file %s --out %t --optimizer builtin

// A size of -1 runs to the end of the first slice, not of its operand.
// CHECK-LABEL: @slice_chain(
// CHECK: dense<[3, 0]>
// CHECK: dense<[4, -1]>
// CHECK: tosa.slice %arg0, %0, %1
func.func @slice_chain(%x: tensor<9x?xf32>) -> tensor<4x?xf32> {
  %c0 = tosa.const_shape {values = dense<[2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = tosa.const_shape {values = dense<[5, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %x, %c0, %c1 : (tensor<9x?xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<5x?xf32>
  %c2 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c3 = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %0, %c2, %c3 : (tensor<5x?xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x?xf32>
  return %1 : tensor<4x?xf32>
}

// -----

// CHECK-LABEL: @no_slice_chain(
// CHECK: tosa.slice %
// CHECK: tosa.reverse %
// CHECK: tosa.slice %
func.func @no_slice_chain(%x: tensor<9xf32>) -> tensor<2xf32> {
  %c0 = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = tosa.const_shape {values = dense<[5]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %c0, %c1 : (tensor<9xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<5xf32>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<5xf32>) -> tensor<5xf32>
  %c2 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.slice %1, %c2, %c0 : (tensor<5xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @slice_of_concat(
// CHECK: dense<1>
// CHECK: dense<2>
// CHECK: %2 = tosa.slice %arg2, %0, %1
// CHECK: return %arg1, %2
func.func @slice_of_concat(%x: tensor<2xi32>, %y: tensor<3xi32>, %z: tensor<4xi32>) -> (tensor<3xi32>, tensor<2xi32>) {
  %0 = tosa.concat %x, %y, %z {axis = 0 : i32} : (tensor<2xi32>, tensor<3xi32>, tensor<4xi32>) -> tensor<9xi32>
  %c0 = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.slice %0, %c0, %c1 : (tensor<9xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xi32>
  %c2 = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %2 = tosa.slice %0, %c2, %c0 : (tensor<9xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi32>
  return %1, %2 : tensor<3xi32>, tensor<2xi32>
}

// -----

// The size -1 reaches into the last operand, so only the first goes.
// CHECK-LABEL: @slice_of_concat_to_the_end(
// CHECK: dense<1>
// CHECK: dense<6>
// CHECK: %2 = tosa.concat %arg1, %arg2 {axis = 0 : i32} : (tensor<3xi32>, tensor<4xi32>) -> tensor<7xi32>
// CHECK: tosa.slice %2, %0, %1
func.func @slice_of_concat_to_the_end(%x: tensor<2xi32>, %y: tensor<3xi32>, %z: tensor<4xi32>) -> tensor<6xi32> {
  %0 = tosa.concat %x, %y, %z {axis = 0 : i32} : (tensor<2xi32>, tensor<3xi32>, tensor<4xi32>) -> tensor<9xi32>
  %c0 = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.slice %0, %c0, %c1 : (tensor<9xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<6xi32>
  return %1 : tensor<6xi32>
}

// -----

// CHECK-LABEL: @no_slice_of_concat(
// CHECK: tosa.concat %
// CHECK: tosa.slice %
// CHECK: tosa.concat %
// CHECK: tosa.slice %
func.func @no_slice_of_concat(%x: tensor<2xi32>, %y: tensor<2xi32>, %z: tensor<?xi32>) -> (tensor<3xi32>, tensor<1xi32>) {
  %0 = tosa.concat %x, %y {axis = 0 : i32} : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  %c0 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.slice %0, %c0, %c1 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xi32>
  %2 = tosa.concat %z, %x {axis = 0 : i32} : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  %3 = tosa.slice %2, %c0, %c0 : (tensor<?xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
  return %1, %3 : tensor<3xi32>, tensor<1xi32>
}

// -----

// CHECK-LABEL: @slice_of_padding(
// CHECK: dense<7.000000e+00> : tensor<2x2xf32>
func.func @slice_of_padding(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c1 = "tosa.const"() <{values = dense<7.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<2x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<2x6xf32>
  %c2 = tosa.const_shape {values = dense<[0, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c3 = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %0, %c2, %c3 : (tensor<2x6xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @no_slice_of_padding(
// CHECK: tosa.pad %
// CHECK: tosa.slice %
func.func @no_slice_of_padding(%x: tensor<2x3xf32>, %value: tensor<1xf32>) -> tensor<2x2xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 1, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.pad %x, %c0, %value : (tensor<2x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<2x6xf32>
  %c1 = tosa.const_shape {values = dense<[0, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c2 = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %0, %c1, %c2 : (tensor<2x6xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @slice_of_pad(
// CHECK: dense<[-1, 3]>
// CHECK: dense<[0, 0, 2, 0]>
// CHECK: tosa.slice %arg0,  {{.*}} -> tensor<?x3xf32>
// CHECK: tosa.pad %{{.*}} -> tensor<?x5xf32>
func.func @slice_of_pad(%x: tensor<?x4xf32>) -> tensor<?x5xf32> {
  %c0 = tosa.const_shape {values = dense<[0, 0, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c1 = "tosa.const"() <{values = dense<7.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<?x4xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<?x9xf32>
  %c2 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c3 = tosa.const_shape {values = dense<[-1, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %0, %c2, %c3 : (tensor<?x9xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x5xf32>
  return %1 : tensor<?x5xf32>
}

// -----

// Where the data ends is not known.
// CHECK-LABEL: @no_slice_of_pad(
// CHECK: tosa.pad %
// CHECK: tosa.slice %
func.func @no_slice_of_pad(%x: tensor<?xf32>) -> tensor<2xf32> {
  %c0 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = "tosa.const"() <{values = dense<7.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<?xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<?xf32>
  %c2 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c3 = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %1 = tosa.slice %0, %c2, %c3 : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @pad_chain(
// CHECK: dense<[4, 2]>
// CHECK: tosa.pad %arg0
func.func @pad_chain(%x: tensor<?xi8>) -> tensor<?xi8> {
  %c0 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<?xi8>, !tosa.shape<2>, tensor<1xi8>) -> tensor<?xi8>
  %c2 = tosa.const_shape {values = dense<[3, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.pad %0, %c2, %c1 : (tensor<?xi8>, !tosa.shape<2>, tensor<1xi8>) -> tensor<?xi8>
  return %1 : tensor<?xi8>
}

// -----

// CHECK-LABEL: @no_pad_chain(
// CHECK: tosa.pad %
// CHECK: tosa.pad %
func.func @no_pad_chain(%x: tensor<2xi8>) -> tensor<8xi8> {
  %c0 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %c0, %c1 : (tensor<2xi8>, !tosa.shape<2>, tensor<1xi8>) -> tensor<5xi8>
  %c2 = tosa.const_shape {values = dense<[3, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c3 = "tosa.const"() <{values = dense<8> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.pad %0, %c2, %c3 : (tensor<5xi8>, !tosa.shape<2>, tensor<1xi8>) -> tensor<8xi8>
  return %1 : tensor<8xi8>
}
