// Transposes, batches and vectors.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// RUN: tensorcheck run --backend onednn %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=onednn < %t
// RUN: tensorcheck run --backend eigen %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=eigen < %t
// WHERE: ran on [[BACKEND]]: {{.*}}matmul

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %a = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3], values = [-8, -5, -6, 1, -4, 6]} : (!phi.context<CPU>) -> !t
  %b = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3, 2], values = [-3, 8, -8, 4, 5, 2]} : (!phi.context<CPU>) -> !t
  %square = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3, 3], values = [3, -7, 9, -3, -2, 2, -9, 2, 3]} : (!phi.context<CPU>) -> !t
  %v = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [-1, 4, -6]} : (!phi.context<CPU>) -> !t
  %batch_a = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 1, 2, 3], values = [8, 2, -8, 8, 0, -6, 0, 8, 7, 1, 9, 0]} : (!phi.context<CPU>) -> !t
  %batch_b = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3, 2], values = [2, -5, 4, 4, 9, 8, 2, 5, -5, -4, 3, 9]} : (!phi.context<CPU>) -> !t

  // Plain.
  %0 = "pd.matmul_v2"(%a, %b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2], value=[34,-96,59,4]
  phi_dt.print_tensor(%0 : !t)

  // Each flag alone, where the shapes would not notice, and both.
  %1 = "pd.matmul_v2"(%square, %square) {trans_x = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[3, 3], value=[99,-33,-6,-33,57,-61,-6,-61,94]
  phi_dt.print_tensor(%1 : !t)
  %2 = "pd.matmul_v2"(%square, %square) {trans_y = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[3, 3], value=[139,23,-14,23,17,29,-14,29,94]
  phi_dt.print_tensor(%2 : !t)
  %3 = "pd.matmul_v2"(%a, %b) {trans_x = true, trans_y = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[3, 3], value=[32,68,-38,-17,24,-33,66,72,-18]
  phi_dt.print_tensor(%3 : !t)

  // Batches broadcast both ways.
  %4 = "pd.matmul_v2"(%batch_a, %batch_b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2, 2], value=[-48,-96,-38,-88,-18,-40,-2,-14,95,88,38,31,-19,31,-43,-31]
  phi_dt.print_tensor(%4 : !t)
  %5 = "pd.matmul_v2"(%a, %batch_b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[-90,-28,40,27,-9,-74,40,75]
  phi_dt.print_tensor(%5 : !t)

  // A vector loses its added dimension.
  %6 = "pd.matmul_v2"(%v, %batch_b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2], value=[-40,-27,-40,-75]
  phi_dt.print_tensor(%6 : !t)
  %7 = "pd.matmul_v2"(%batch_a, %v) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 1, 2], value=[48,28,-10,35]
  phi_dt.print_tensor(%7 : !t)
  %8 = "pd.matmul_v2"(%b, %v) {trans_x = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2], value=[-59,-4]
  phi_dt.print_tensor(%8 : !t)

  // Two vectors give one element.
  %9 = "pd.matmul_v2"(%v, %v) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1], value=[53]
  phi_dt.print_tensor(%9 : !t)
  infrt.return
}
