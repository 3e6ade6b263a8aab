// Each program exits 2, and names the place and the cause.

// RUN: split-file %s %t
// RUN: %exits 2 tensorcheck run %t/unknown-operator.mlir 2>&1 | FileCheck %t/unknown-operator.mlir
// RUN: %exits 2 tensorcheck run %t/operand-count.mlir 2>&1 | FileCheck %t/operand-count.mlir
// RUN: %exits 2 tensorcheck run %t/channels.mlir 2>&1 | FileCheck %t/channels.mlir
// RUN: %exits 2 tensorcheck run %t/paddings.mlir 2>&1 | FileCheck %t/paddings.mlir
// RUN: %exits 2 tensorcheck run %t/stride.mlir 2>&1 | FileCheck %t/stride.mlir
// RUN: %exits 2 tensorcheck run %t/attribute-kind.mlir 2>&1 | FileCheck %t/attribute-kind.mlir
// RUN: %exits 2 tensorcheck run %t/pooling-type.mlir 2>&1 | FileCheck %t/pooling-type.mlir
// RUN: %exits 2 tensorcheck run %t/empty-window.mlir 2>&1 | FileCheck %t/empty-window.mlir
// RUN: %exits 2 tensorcheck run %t/axis.mlir 2>&1 | FileCheck %t/axis.mlir
// RUN: %exits 2 tensorcheck run %t/flatten.mlir 2>&1 | FileCheck %t/flatten.mlir
// RUN: %exits 2 tensorcheck run %t/short-list.mlir 2>&1 | FileCheck %t/short-list.mlir
// RUN: %exits 2 tensorcheck run %t/destination.mlir 2>&1 | FileCheck %t/destination.mlir
// RUN: %exits 2 tensorcheck run %t/not-a-tensor.mlir 2>&1 | FileCheck %t/not-a-tensor.mlir
// RUN: %exits 2 tensorcheck run %t/division.mlir 2>&1 | FileCheck %t/division.mlir
// RUN: %exits 2 tensorcheck run %t/too-large.mlir 2>&1 | FileCheck %t/too-large.mlir
// RUN: %exits 2 tensorcheck run %t/no-callee.mlir 2>&1 | FileCheck %t/no-callee.mlir
// RUN: %exits 2 tensorcheck run %t/recursion.mlir 2>&1 | FileCheck %t/recursion.mlir

//--- unknown-operator.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: unknown-operator.mlir:[[@LINE+1]]:8: 'pd.conv9d': unknown operator
  %y = "pd.conv9d"(%x) : (!t) -> !t
  infrt.return
}

//--- operand-count.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: operand-count.mlir:[[@LINE+1]]:8: 'pd.conv2d': takes 2 operands and gives 1 results, not 1 and 1
  %y = "pd.conv2d"(%x) : (!t) -> !t
  infrt.return
}

//--- channels.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  %w = dt.create_uninit_tensor.f32 [1, 3, 2, 2] -> !t
  // CHECK: channels.mlir:[[@LINE+1]]:8: 'pd.conv2d': {{.*}}channels
  %y = "pd.conv2d"(%x, %w) : (!t, !t) -> !t
  infrt.return
}

//--- paddings.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: paddings.mlir:[[@LINE+1]]:8: 'pd.conv2d': paddings must have 2 or 4 entries
  %y = "pd.conv2d"(%x, %x) {paddings = [1, 1, 1]} : (!t, !t) -> !t
  infrt.return
}

//--- stride.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: stride.mlir:[[@LINE+1]]:8: 'pd.conv2d': strides must lie between 1 and
  %y = "pd.conv2d"(%x, %x) {strides = [0, 1], padding_algorithm = "SAME"} : (!t, !t) -> !t
  infrt.return
}

//--- attribute-kind.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: attribute-kind.mlir:[[@LINE+1]]:8: 'pd.conv2d': the attribute 'groups' must be an integer
  %y = "pd.conv2d"(%x, %x) {groups = "two"} : (!t, !t) -> !t
  infrt.return
}

//--- pooling-type.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: pooling-type.mlir:[[@LINE+1]]:8: 'pd.pool2d': pooling_type is 'median', which is not one of: max avg
  %y = "pd.pool2d"(%x) {pooling_type = "median", ksize = [2, 2]} : (!t) -> !t
  infrt.return
}

//--- empty-window.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: empty-window.mlir:[[@LINE+1]]:8: 'pd.pool2d': a window holds nothing but padding
  %y = "pd.pool2d"(%x) {pooling_type = "max", ksize = [1, 1], strides = [4, 4], ceil_mode = true} : (!t) -> !t
  infrt.return
}

//--- axis.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  %v = dt.create_uninit_tensor.f32 [4] -> !t
  // CHECK: axis.mlir:[[@LINE+1]]:8: 'pd.elementwise_add': the shapes 1x2x4x4 and 4 cannot be aligned at axis 4
  %y = "pd.elementwise_add"(%x, %v) {axis = 4} : (!t, !t) -> !t
  infrt.return
}

//--- flatten.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: flatten.mlir:[[@LINE+1]]:8: 'pd.flatten_contiguous_range': stop_axis lies before start_axis
  %y = "pd.flatten_contiguous_range"(%x) {start_axis = 2, stop_axis = 1} : (!t) -> !t
  infrt.return
}

//--- short-list.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  // CHECK: short-list.mlir:[[@LINE+1]]:3: 'phi_dt.fill_dense_tensor.f32': 1 values cannot fill a tensor of shape 1x2x4x4
  "phi_dt.fill_dense_tensor.f32"(%x) {value = [1.0]} : (!t) -> ()
  infrt.return
}

//--- destination.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %x = dt.create_uninit_tensor.f32 [1, 2, 4, 4] -> !t
  %v = dt.create_uninit_tensor.f32 [4] -> !t
  // CHECK: destination.mlir:[[@LINE+1]]:3: 'external.relu': the result has shape 1x2x4x4, but its destination 4
  "external.relu"(%x, %v) : (!t, !t) -> ()
  infrt.return
}

//--- not-a-tensor.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %s = infrt.constant.f32 1.0
  // CHECK: not-a-tensor.mlir:[[@LINE+1]]:3: 'dt.print_tensor': operand 0 must be a tensor
  dt.print_tensor (%s : f32)
  infrt.return
}

//--- division.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  %z = infrt.constant.i32 0
  // CHECK: division.mlir:[[@LINE+1]]:8: 'infrt.div.i32': division by zero
  %y = infrt.div.i32 %z, %z
  infrt.return
}

//--- too-large.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  // CHECK: too-large.mlir:[[@LINE+1]]:8: 'dt.create_uninit_tensor.f32': {{.*}}limit
  %y = dt.create_uninit_tensor.f32 [1000000, 1000000] -> !t
  infrt.return
}

//--- no-callee.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  // CHECK: no-callee.mlir:[[@LINE+1]]:3: 'infrt.call': no function @absent is defined
  infrt.call @absent() : () -> ()
  infrt.return
}

//--- recursion.mlir
!t = !infrt.dense_tensor<CPU, FP32, NCHW>
func @main() {
  // CHECK: recursion.mlir:[[@LINE+1]]:3: 'infrt.call': past the limit of
  infrt.call @main() : () -> ()
  infrt.return
}
