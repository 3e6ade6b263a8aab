// Every partial window holds numbers other than 0, so each way to count gives its own result.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// WHERE: ran on [[BACKEND]]: {{.*}}pool

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 1, 4, 5], values = [30, 21, 2, 26, 16, 11, 27, 7, 5, 24, 19, 5, 21, 29, 26, 14, 4, 6, 14, 12]} : (!phi.context<CPU>) -> !t
  %negative = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 2, 3, 4], values = [-26, -29, -3, -17, -21, -26, -16, -1, -11, -3, -25, -14, -16, -15, -8, -7, -20, -15, -22, -21, -15, -18, -2, -26]} : (!phi.context<CPU>) -> !t
  %channels_last = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 2, 4, 3], values = [-6, 3, 8, -4, 6, 1, -4, -7, 6, -1, 7, 8, 7, 2, -7, 2, 9, -8, 0, 2, 8, -1, 6, -1]} : (!phi.context<CPU>) -> !t

  // exclusive divides by the real cells,
  %0 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [2, 3], strides = [2, 2], paddings = [1, 1], exclusive = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[25.5,16.3333,21,15.5,15.6667,21,9,8,13]
  phi_dt.print_tensor(%0 : !t)

  // and otherwise the padding counts.
  %1 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [2, 3], strides = [2, 2], paddings = [1, 1], exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[8.5,8.16667,7,10.3333,15.6667,14,3,4,4.33333]
  phi_dt.print_tensor(%1 : !t)

  // Partial last windows are dropped,
  %2 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], strides = [2, 2]} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 1, 2], value=[18.8333,15]
  phi_dt.print_tensor(%2 : !t)

  // unless ceil_mode is set.
  %3 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], strides = [2, 2], ceil_mode = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 3], value=[18.8333,15,22,10.5,17.5,19]
  phi_dt.print_tensor(%3 : !t)

  // What hangs over the padding never counts.
  %4 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 3], strides = [2, 3], paddings = [1, 1, 0, 0], ceil_mode = true, exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 2], value=[10.8889,11.8333,12.6667,18.3333,4,6.5]
  phi_dt.print_tensor(%4 : !t)

  // Trailing padding counts only as far as the leading one reaches,
  %5 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 3], strides = [2, 2], paddings = [1, 2, 0, 2], exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[10.8889,8.88889,13.3333,12.6667,16,20.6667,4,5.33333,6]
  phi_dt.print_tensor(%5 : !t)

  // even where there is less of it.
  %6 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 3], strides = [2, 3], paddings = [2, 0, 2, 0], ceil_mode = true, exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[3.33333,5.44444,1.77778,6.66667,15.8889,7.33333,3.66667,8.77778,4.22222]
  phi_dt.print_tensor(%6 : !t)

  // SAME.
  %7 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], strides = [2, 2], padding_algorithm = "SAME"} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 3], value=[18.8333,15,22,10.5,17.5,19]
  phi_dt.print_tensor(%7 : !t)

  // VALID ignores the paddings.
  %8 = "pd.pool2d"(%x) {pooling_type = "max", ksize = [2, 3], strides = [2, 2], padding_algorithm = "VALID", paddings = [1, 1]} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 2], value=[30,26,21,29]
  phi_dt.print_tensor(%8 : !t)

  // Padding never wins a maximum.
  %9 = "pd.pool2d"(%negative) {pooling_type = "max", ksize = [2, 3], strides = [2, 2], paddings = [0, 1], ceil_mode = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 2, 3], value=[-21,-1,-1,-3,-3,-14,-15,-7,-7,-15,-2,-26]
  phi_dt.print_tensor(%9 : !t)

  // Global pooling ignores the kernel and the paddings.
  %10 = "pd.pool2d"(%negative) {pooling_type = "avg", ksize = [2, 2], paddings = [1, 1], global_pooling = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 1, 1], value=[-16,-15.4167]
  phi_dt.print_tensor(%10 : !t)
  %11 = "pd.pool2d"(%negative) {pooling_type = "max", ksize = [2, 2], global_pooling = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 1, 1], value=[-1,-2]
  phi_dt.print_tensor(%11 : !t)

  // Adaptive windows that tile the plane,
  %12 = "pd.pool2d"(%negative) {pooling_type = "avg", ksize = [1, 2], adaptive = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 1, 2], value=[-19.3333,-12.6667,-16.5,-14.3333]
  phi_dt.print_tensor(%12 : !t)

  // and ones that overlap.
  %13 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], adaptive = true, exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 2], value=[16.3333,13.3333,15,18.6667,11.5,18]
  phi_dt.print_tensor(%13 : !t)

  // An adaptive maximum has the adaptive size but plain windows.
  %14 = "pd.pool2d"(%x) {pooling_type = "max", ksize = [2, 2], adaptive = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 2], value=[30,27,27,27]
  phi_dt.print_tensor(%14 : !t)

  // NHWC.
  %15 = "pd.pool2d"(%channels_last) {pooling_type = "max", ksize = [2, 2], strides = [2, 2], data_format = "NHWC"} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 3], value=[7,9,8,0,7,8]
  phi_dt.print_tensor(%15 : !t)

  // A window of -inf gives the lowest finite float.
  %low = "phi_dt.create_inited_dense_tensor.cpu.f32"(%ctx) {dims = [1, 1, 1, 2], value = 0xFF800000 : f32} : (!phi.context<CPU>) -> !t
  %lowest = "pd.pool2d"(%low) {pooling_type = "max", ksize = [1, 2]} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 1, 1], value=[-3.40282e+38]
  phi_dt.print_tensor(%lowest : !t)
  infrt.return
}
