// The external operators overwrite their last operand, so the order of operators matters.

// RUN: tensorcheck run --backend reference %s | FileCheck %s --match-full-lines
// RUN: tensorcheck run --backend onednn %s | FileCheck %s --match-full-lines
// RUN: tensorcheck run --backend eigen %s | FileCheck %s --match-full-lines

!t = !infrt.tensor<X86, NCHW, F32>

func @main() {
  %x = dt.create_uninit_tensor.f32 [2, 2] -> !t
  "phi_dt.fill_dense_tensor.f32"(%x) {value = [1.0 : f32, -2.0 : f32, 3.0 : f32, 4.0 : f32]} : (!t) -> ()
  %w = dt.create_uninit_tensor.f32 [2 : i64, 2 : i64] -> !t
  "phi_dt.fill_dense_tensor.f32"(%w) {value = [5.0, 6.0, 7.0, -8.0]} : (!t) -> ()
  %bias = dt.create_uninit_tensor.f32 [2] -> !t
  "phi_dt.fill_dense_tensor.f32"(%bias) {value = [10.0, 3.0]} : (!t) -> ()
  %out = dt.create_uninit_tensor.f32 [2, 2] -> !t
  dt.fill_tensor_with_constant.f32 (%out : !t) {value = 1000.0 : f32}

  // 1*5 - 2*7, 1*6 + 2*8, 3*5 + 4*7, 3*6 - 4*8; what the destination held is gone.
  "external.matmul"(%x, %w, %out) : (!t, !t, !t) -> ()
  // CHECK: tensor: shape=shape[2,2], values=[-9, 22, 43, -14]
  dt.print_tensor (%out : !t)

  // The bias joins each row before the relu: -9 + 10 survives and -14 + 3 does not.
  "external.fc2"(%x, %w, %bias, %out) {in_num_col_dims = 3 : i32} : (!t, !t, !t, !t) -> ()
  // CHECK-NEXT: tensor: shape=shape[2,2], values=[1, 25, 53, 0]
  dt.print_tensor (%out : !t)

  // A shallow copy sees later writes; a result does not.
  %alias = dt.shallow_copy_tensor %x : !t -> !t
  %product = dt.naive_matmul.f32(%x, %w) {} : (!t, !t) -> !t
  %flat = "pd.flatten_contiguous_range"(%x) {start_axis = 0 : si32, stop_axis = 0 : si32} : (!t) -> !t
  "external.matmul"(%x, %x, %x) : (!t, !t, !t) -> ()
  // CHECK-NEXT: tensor: shape=shape[2,2], values=[-5, -10, 15, 10]
  dt.print_tensor (%alias : !t)
  // CHECK-NEXT: tensor: shape=shape[2,2], values=[-9, 22, 43, -14]
  dt.print_tensor (%product : !t)
  // CHECK-NEXT: tensor: shape=shape[2,2], values=[1, -2, 3, 4]
  dt.print_tensor (%flat : !t)

  "external.elementwise_add"(%x, %w, %out) {axis = -1} : (!t, !t, !t) -> ()
  "external.relu"(%out, %out) : (!t, !t) -> ()
  // CHECK-NEXT: tensor: shape=shape[2,2], values=[0, 0, 22, 2]
  dt.print_tensor (%out : !t)

  // A callee writes to its caller's buffer. 1 / (1 + exp(-2)) is 0.8807971.
  infrt.call @squash(%out) : (!t) -> ()
  // CHECK-NEXT: tensor: shape=shape[2,2], values=[0.5, 0.5, 1, 0.880797]
  dt.print_tensor (%out : !t)

  // The naive sum needs equal counts only, and has the shape of its first operand.
  %line = dt.create_uninit_tensor.f32 [4] -> !t
  dt.fill_tensor_with_constant.f32 (%line : !t) {value = 0.5 : f32}
  %sum = dt.naive_elementwise_add.f32(%line, %w) {} : (!t, !t) -> !t
  // CHECK-NEXT: tensor: shape=shape[4], values=[5.5, 6.5, 7.5, -7.5]
  dt.print_tensor (%sum : !t)
  infrt.return
}

func @squash(%x: !t) {
  "external.sigmoid"(%x, %x) : (!t, !t) -> ()
  infrt.return
}
