// All four statistics differ in each channel, and variance + epsilon is 0.25, 4 and 16. So any
// swap of operands, and a lost epsilon, changes the result.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// RUN: tensorcheck run --backend onednn %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=onednn < %t
// RUN: tensorcheck run --backend eigen %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=eigen < %t
// WHERE: ran on [[BACKEND]]: {{.*}}norm

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %scale = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [2, -3, 5]} : (!phi.context<CPU>) -> !t
  %bias = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [10.5, 20.25, -30.5]} : (!phi.context<CPU>) -> !t
  %mean = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [1, -2, 4]} : (!phi.context<CPU>) -> !t
  %variance = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [0.0, 3.75, 15.75]} : (!phi.context<CPU>) -> !t

  // NCHW.
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3, 1, 2], values = [-9, 6, 8, -1, 1, -1, 5, 0, 7, 2, 2, -1]} : (!phi.context<CPU>) -> !t
  %0:3 = "pd.batch_norm"(%x, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[2, 3, 1, 2], value=[-29.5,30.5,5.25,18.75,-34.25,-36.75,26.5,6.5,6.75,14.25,-33,-36.75]
  phi_dt.print_tensor(%0#0 : !t)

  // NHWC, with another dimension of 3.
  %channels_last = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 3, 2, 3], values = [2, 4, 2, -4, 5, 2, 1, 7, -5, 7, -4, -3, 2, 6, 0, -7, 4, -4]} : (!phi.context<CPU>) -> !t
  %1:3 = "pd.batch_norm"(%channels_last, %scale, %bias, %mean, %variance) {data_layout = "NHWC", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[1, 3, 2, 3], value=[14.5,11.25,-33,-9.5,9.75,-33,10.5,6.75,-41.75,34.5,23.25,-39.25,14.5,8.25,-35.5,-21.5,11.25,-40.5]
  phi_dt.print_tensor(%1#0 : !t)

  // Rank 2.
  %rows = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3], values = [9, 7, 4, 0, 8, -1]} : (!phi.context<CPU>) -> !t
  %2:3 = "pd.batch_norm"(%rows, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[2, 3], value=[42.5,6.75,-30.5,6.5,5.25,-36.75]
  phi_dt.print_tensor(%2#0 : !t)

  // Rank 5.
  %volume = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 3, 2, 1, 2], values = [-9, -3, -4, 9, 5, -4, -2, -4, -8, 6, -2, -4]} : (!phi.context<CPU>) -> !t
  %3:3 = "pd.batch_norm"(%volume, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[1, 3, 2, 1, 2], value=[-29.5,-5.5,-9.5,42.5,9.75,23.25,20.25,23.25,-45.5,-28,-38,-40.5]
  phi_dt.print_tensor(%3#0 : !t)
  infrt.return
}
