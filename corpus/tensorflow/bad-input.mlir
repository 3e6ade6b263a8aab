// A flaw, or an operator that tensorcheck lacks, is named with its place.

// RUN: %exits 2 tensorcheck run --split-input-file %s 2>&1 > %t | FileCheck %s --check-prefixes=CHECK,LACKING
// RUN: %exits 2 tensorcheck opt --split-input-file --tf-optimize --tfl-quantize %s 2>&1 > %t | FileCheck %s
// RUN: %exits 2 tensorcheck opt --tf-optimize=unchecked=per-channel %s 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: the pass has no option 'unchecked'

func.func @f(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  // LACKING: bad-input.mlir:[[@LINE+1]]:8: 'tf.Cumsum': tensorcheck does not have this operator
  %y = "tf.Cumsum"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @f(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tf.Mul': it cannot take 1 operand(s)
  %y = "tf.Mul"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @f() -> tensor<2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tf.Const': the attribute 'value' is missing
  %y = "tf.Const"() : () -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @f(%arg0: tensor<2xf32>, %arg1: tensor<2xi32>) -> tensor<2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tf.AddV2': the element types f32 and s32 differ
  %y = "tf.AddV2"(%arg0, %arg1) : (tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @f(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tf.Conv2D': sizes, strides and dilations must be from 1
  %y = "tf.Conv2D"(%arg0, %arg1) {padding = "SAME", strides = [1, 0, 1, 1]} : (tensor<1x4x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// -----

func.func @f(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<1x1x3x2xf32>) -> tensor<1x4x4x2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tf.Conv2D': an input of 2 channels does not fit a filter of 3
  %y = "tf.Conv2D"(%arg0, %arg1) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x4x4x2xf32>, tensor<1x1x3x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// -----

func.func @f(%arg0: tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tf.SpaceToDepth': block_size must be
  %y = "tf.SpaceToDepth"(%arg0) {block_size = 3} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return %y : tensor<1x4x4x2xf32>
}

// -----

func.func @f(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tfl.add': unknown fused_activation_function 'RELU7'
  %y = "tfl.add"(%arg0, %arg1) {fused_activation_function = "RELU7"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @f(%arg0: tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.0>> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tfl.quantize': a quantized type is malformed: a scale must be positive
  %y = "tfl.quantize"(%arg0) : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.0>>
  return %y : tensor<2x!quant.uniform<i8:f32, 0.0>>
}

// -----

func.func @f(%arg0: tensor<2xf32>) -> tensor<2x!quant.uniform<i8<5:200>:f32, 1.0>> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tfl.quantize': a quantized type is malformed: its range
  %y = "tfl.quantize"(%arg0) : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8<5:200>:f32, 1.0>>
  return %y : tensor<2x!quant.uniform<i8<5:200>:f32, 1.0>>
}

// -----

func.func @f(%arg0: tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32:0, {1.0,2.0,3.0}>> {
  // CHECK: bad-input.mlir:[[@LINE+1]]:8: 'tfl.quantize': 3 scales do not fit axis 0 of 2
  %y = "tfl.quantize"(%arg0) : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32:0, {1.0,2.0,3.0}>>
  return %y : tensor<2x!quant.uniform<i8:f32:0, {1.0,2.0,3.0}>>
}
