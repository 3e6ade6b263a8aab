// The types of arguments and results may change their signedness, or narrow where that is meant.

// RUN: split-file %s %t
// RUN: tensorcheck verify %t/unsigned.mlir %t/signless.mlir --out %t --function flips
// RUN: %exits 1 tensorcheck verify %t/unsigned.mlir %t/signless.mlir --out %t --function converts

// RUN: %exits 1 tensorcheck verify %t/wide.mlir %t/narrow.mlir --out %t --function floats | FileCheck %s
// CHECK: invalid:
// CHECK: --narrows-to bf16 allows it
// RUN: tensorcheck verify %t/wide.mlir %t/narrow.mlir --out %t --function floats --narrows-to bf16
// RUN: tensorcheck verify %t/wide.mlir %t/narrow.mlir --out %t --function integers --narrows-to i32
// RUN: %exits 1 tensorcheck verify %t/wide.mlir %t/narrow.mlir --out %t --function shifts --narrows-to i32 | FileCheck %s --check-prefix=REPLAY
// REPLAY: replay {{.*}} --narrows-to i32

// RUN: %exits 2 tensorcheck fuzz --backend eigen --narrows-to f16 --out %t 2>&1 | FileCheck %s --check-prefix=KERNELS
// KERNELS: --narrows-to applies to optimizers

//--- unsigned.mlir

func.func @flips(%x: tensor<4xui16>) -> tensor<4xui16> {
  %y = tosa.bitwise_not %x : (tensor<4xui16>) -> tensor<4xui16>
  return %y : tensor<4xui16>
}

func.func @converts(%x: tensor<4xui16>) -> tensor<4xf32> {
  %y = tosa.cast %x : (tensor<4xui16>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- signless.mlir

func.func @flips(%x: tensor<4xi16>) -> tensor<4xi16> {
  %y = tosa.bitwise_not %x : (tensor<4xi16>) -> tensor<4xi16>
  return %y : tensor<4xi16>
}

func.func @converts(%x: tensor<4xi16>) -> tensor<4xf32> {
  %y = tosa.cast %x : (tensor<4xi16>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- wide.mlir

func.func @floats(%a: tensor<2x600xf32>, %b: tensor<600x2xf32>) -> tensor<2x2xf32> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x600xf32>, tensor<600x2xf32>) -> tensor<2x2xf32>
  %y = stablehlo.logistic %d : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @integers(%a: tensor<4xi64>, %b: tensor<4xi64>) -> tensor<4xi64> {
  %y = tosa.add %a, %b : (tensor<4xi64>, tensor<4xi64>) -> tensor<4xi64>
  return %y : tensor<4xi64>
}

func.func @shifts(%a: tensor<4xi64>, %b: tensor<4xi64>) -> tensor<4xi64> {
  %y = tosa.logical_right_shift %a, %b : (tensor<4xi64>, tensor<4xi64>) -> tensor<4xi64>
  return %y : tensor<4xi64>
}

//--- narrow.mlir

func.func @floats(%a: tensor<2x600xbf16>, %b: tensor<600x2xbf16>) -> tensor<2x2xbf16> {
  %d = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x600xbf16>, tensor<600x2xbf16>) -> tensor<2x2xbf16>
  %y = stablehlo.logistic %d : tensor<2x2xbf16>
  return %y : tensor<2x2xbf16>
}

func.func @integers(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.add %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @shifts(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.logical_right_shift %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
