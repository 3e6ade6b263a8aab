// TOSA against what mlir-opt lowers it to, whole and in part, and with a mistake planted.

// REQUIRES: mlir-opt-22
// DEFINE: %{lower} = mlir-opt-22 -pass-pipeline=\"builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-scf,tosa-to-arith))\"
// RUN: tensorcheck verify %s --optimizer "%{lower}" --out %t --cases 24 | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'mlir-opt-22 -pass-pipeline="builtin.module(func.func(tosa-to-linalg-named))"' --out %t --cases 24 | FileCheck %s
// RUN: tensorcheck verify %s --optimizer "%{lower} | mlir-opt-22 --linalg-generalize-named-ops --linalg-fuse-elementwise-ops --canonicalize" --out %t --cases 24 | FileCheck %s
// CHECK: 4 passed{{.*}} 0 failed, 0 unsupported, 0 undetermined

// RUN: %exits 1 tensorcheck verify %s --optimizer "%{lower} | sed 's/low.0, 1, 0/low[0, 0, 0/; s/high.0, 0, 1/high[0, 1, 1/; s/DOUBLE_/SINGLE_/; s/cmpf ogt/cmpf oge/; s/cmpf ugt/cmpf uge/; s/subf/addf/'" --out %t | FileCheck %s --check-prefix=PLANTED
// PLANTED: 0 passed{{.*}} 4 failed

func.func @convolves(%x: tensor<1x6x6x2xf32>, %w: tensor<3x3x3x2xf32>, %b: tensor<3xf32>) -> tensor<1x3x3x3xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.conv2d %x, %w, %b, %z, %z {acc_type = f32, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>} : (tensor<1x6x6x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x3xf32>
  return %r : tensor<1x3x3x3xf32>
}

func.func @rescales(%x: tensor<64xi16>) -> tensor<64xi16> {
  %m = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %r = tosa.rescale %x, %m, %s, %z, %z {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<64xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>) -> tensor<64xi16>
  return %r : tensor<64xi16>
}

func.func @finds_the_largest(%x: tensor<2x300xf32>) -> tensor<2xi32> {
  %r = tosa.argmax %x {axis = 1 : i32} : (tensor<2x300xf32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @broadcasts_at_run_time(%x: tensor<?x?xf32>, %y: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %r = tosa.sub %x, %y : (tensor<?x?xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}
