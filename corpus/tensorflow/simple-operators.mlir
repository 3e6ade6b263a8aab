// RUN: tensorcheck run %s 2>&1 | FileCheck %s

!row = tensor<3xf32>

// CHECK: checked 3 assertion(s): 0 failed
func.func @main() {
  %x = arith.constant dense<[-1.0, 0.25, 2.0]> : !row
  %same = "tf.Identity"(%x) : (!row) -> !row
  %twice = "tf.Add"(%x, %same) : (!row, !row) -> !row
  %thrice = "tf.AddV2"(%twice, %x) : (!row, !row) -> !row
  %positive = "tf.Relu"(%thrice) : (!row) -> !row
  check.expect_eq_const %positive, dense<[0.0, 0.75, 6.0]> : !row

  %unit = "tfl.relu_0_to_1"(%x) : (!row) -> !row
  check.expect_eq_const %unit, dense<[0.0, 0.25, 1.0]> : !row
  %rectified = "tfl.relu"(%x) : (!row) -> !row
  %shape = arith.constant dense<[3, 1]> : tensor<2xi32>
  %column = "tfl.reshape"(%rectified, %shape) : (!row, tensor<2xi32>) -> tensor<3x1xf32>
  check.expect_eq_const %column, dense<[[0.0], [0.25], [2.0]]> : tensor<3x1xf32>
  return
}
