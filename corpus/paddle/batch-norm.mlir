// All four statistics differ in each channel, and variance + epsilon is 0.25, 4 and 16. So any
// swap of operands, and a lost epsilon, changes the result.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// WHERE: ran on [[BACKEND]]: {{.*}}norm

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %scale = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [2, -3, 5]} : (!phi.context<CPU>) -> !t
  %bias = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [10.5, 20.25, -30.5]} : (!phi.context<CPU>) -> !t
  %mean = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [1, -2, 4]} : (!phi.context<CPU>) -> !t
  %variance = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [0.0, 3.75, 15.75]} : (!phi.context<CPU>) -> !t

  // NCHW.
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3, 1, 2], values = [0, 1, -4, 9, -9, 6, 8, -1, 1, -1, 5, 0]} : (!phi.context<CPU>) -> !t
  %0:3 = "pd.batch_norm"(%x, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[2, 3, 1, 2], value=[6.5,10.5,23.25,3.75,-46.75,-28,38.5,2.5,15.75,18.75,-29.25,-35.5]
  phi_dt.print_tensor(%0#0 : !t)

  // NHWC, with another dimension of 3.
  %channels_last = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 3, 2, 3], values = [7, 2, 2, -1, 2, 4, 2, -4, 5, 2, 1, 7, -5, 7, -4, -3, 2, 6]} : (!phi.context<CPU>) -> !t
  %1:3 = "pd.batch_norm"(%channels_last, %scale, %bias, %mean, %variance) {data_layout = "NHWC", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[1, 3, 2, 3], value=[34.5,14.25,-33,2.5,14.25,-30.5,14.5,23.25,-29.25,14.5,15.75,-26.75,-13.5,6.75,-40.5,-5.5,14.25,-28]
  phi_dt.print_tensor(%1#0 : !t)

  // Rank 2.
  %rows = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3], values = [0, -7, 4, -4, 9, 7]} : (!phi.context<CPU>) -> !t
  %2:3 = "pd.batch_norm"(%rows, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[2, 3], value=[6.5,27.75,-30.5,-9.5,3.75,-26.75]
  phi_dt.print_tensor(%2#0 : !t)

  // Rank 5.
  %volume = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 3, 2, 1, 2], values = [4, 0, 8, -1, -9, -3, -4, 9, 5, -4, -2, -4]} : (!phi.context<CPU>) -> !t
  %3:3 = "pd.batch_norm"(%volume, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 0.25 : f32, momentum = 0.5 : f32} : (!t, !t, !t, !t, !t) -> (!t, !t, !t)
  // CHECK: dense_tensor: shape=shape[1, 3, 2, 1, 2], value=[22.5,6.5,38.5,2.5,30.75,21.75,23.25,3.75,-29.25,-40.5,-38,-40.5]
  phi_dt.print_tensor(%3#0 : !t)
  infrt.return
}
