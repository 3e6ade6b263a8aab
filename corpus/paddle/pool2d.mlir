// Every partial window holds numbers other than 0, so each way to count gives its own result.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// RUN: tensorcheck run --backend onednn %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=onednn < %t
// RUN: tensorcheck run --backend eigen %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=eigen < %t
// WHERE: ran on [[BACKEND]]: {{.*}}pool

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 1, 4, 5], values = [99, 9, 72, 54, 36, 27, 90, 27, 99, 63, 18, 27, 63, 54, 27, 9, 63, 45, 27, 72]} : (!phi.context<CPU>) -> !t
  %negative = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 2, 3, 4], values = [-3, -33, -9, -75, -42, -48, -45, -24, -21, -60, -45, -66, -63, -45, -54, -6, -78, -81, -54, -12, -39, -75, -30, -3]} : (!phi.context<CPU>) -> !t
  %channels_last = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 2, 4, 3], values = [6, 1, -4, -7, 6, -1, 7, 8, 7, 2, -7, 2, 9, -8, 0, 2, 8, -1, 6, -1, 0, 1, -4, 9]} : (!phi.context<CPU>) -> !t

  // exclusive divides by the real cells,
  %0 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [2, 3], strides = [2, 2], paddings = [1, 1], exclusive = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[54,45,45,40.5,60,60.75,36,45,49.5]
  phi_dt.print_tensor(%0 : !t)

  // and otherwise the padding counts.
  %1 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [2, 3], strides = [2, 2], paddings = [1, 1], exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[18,22.5,15,27,60,40.5,12,22.5,16.5]
  phi_dt.print_tensor(%1 : !t)

  // Partial last windows are dropped,
  %2 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], strides = [2, 2]} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 1, 2], value=[45,61.5]
  phi_dt.print_tensor(%2 : !t)

  // unless ceil_mode is set.
  %3 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], strides = [2, 2], ceil_mode = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 3], value=[45,61.5,42,29.25,47.25,49.5]
  phi_dt.print_tensor(%3 : !t)

  // What hangs over the padding never counts.
  %4 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 3], strides = [2, 3], paddings = [1, 1, 0, 0], ceil_mode = true, exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 2], value=[36,42,41,57,19.5,24.75]
  phi_dt.print_tensor(%4 : !t)

  // Trailing padding counts only as far as the leading one reaches,
  %5 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 3], strides = [2, 2], paddings = [1, 2, 0, 2], exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[36,39,33,41,53,54,19.5,24,36]
  phi_dt.print_tensor(%5 : !t)

  // even where there is less of it.
  %6 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 3], strides = [2, 3], paddings = [2, 0, 2, 0], ceil_mode = true, exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 3], value=[11,15,4,16,55,14,3,31,11]
  phi_dt.print_tensor(%6 : !t)

  // SAME.
  %7 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], strides = [2, 2], padding_algorithm = "SAME"} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 3], value=[45,61.5,42,29.25,47.25,49.5]
  phi_dt.print_tensor(%7 : !t)

  // VALID ignores the paddings.
  %8 = "pd.pool2d"(%x) {pooling_type = "max", ksize = [2, 3], strides = [2, 2], padding_algorithm = "VALID", paddings = [1, 1]} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 2], value=[99,99,63,72]
  phi_dt.print_tensor(%8 : !t)

  // Padding never wins a maximum.
  %9 = "pd.pool2d"(%negative) {pooling_type = "max", ksize = [2, 3], strides = [2, 2], paddings = [0, 1], ceil_mode = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 2, 3], value=[-3,-9,-24,-21,-45,-66,-45,-6,-6,-39,-3,-3]
  phi_dt.print_tensor(%9 : !t)

  // Global pooling ignores the kernel and the paddings.
  %10 = "pd.pool2d"(%negative) {pooling_type = "avg", ksize = [2, 2], paddings = [1, 1], global_pooling = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 1, 1], value=[-39.25,-45]
  phi_dt.print_tensor(%10 : !t)
  %11 = "pd.pool2d"(%negative) {pooling_type = "max", ksize = [2, 2], global_pooling = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 1, 1], value=[-3,-3]
  phi_dt.print_tensor(%11 : !t)

  // Adaptive windows that tile the plane,
  %12 = "pd.pool2d"(%negative) {pooling_type = "avg", ksize = [1, 2], adaptive = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 1, 2], value=[-34.5,-44,-63.5,-26.5]
  phi_dt.print_tensor(%12 : !t)

  // and ones that overlap.
  %13 = "pd.pool2d"(%x) {pooling_type = "avg", ksize = [3, 2], adaptive = true, exclusive = false} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 3, 2], value=[54,58.5,42,55.5,37.5,48]
  phi_dt.print_tensor(%13 : !t)

  // An adaptive maximum has the adaptive size but plain windows.
  %14 = "pd.pool2d"(%x) {pooling_type = "max", ksize = [2, 2], adaptive = true} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 2], value=[99,90,90,90]
  phi_dt.print_tensor(%14 : !t)

  // NHWC.
  %15 = "pd.pool2d"(%channels_last) {pooling_type = "max", ksize = [2, 2], strides = [2, 2], data_format = "NHWC"} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 2, 3], value=[9,8,0,7,8,9]
  phi_dt.print_tensor(%15 : !t)

  // A window of -inf gives the lowest finite float.
  %low = "phi_dt.create_inited_dense_tensor.cpu.f32"(%ctx) {dims = [1, 1, 1, 2], value = 0xFF800000 : f32} : (!phi.context<CPU>) -> !t
  %lowest = "pd.pool2d"(%low) {pooling_type = "max", ksize = [1, 2]} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 1, 1, 1], value=[-3.40282e+38]
  phi_dt.print_tensor(%lowest : !t)
  infrt.return
}
