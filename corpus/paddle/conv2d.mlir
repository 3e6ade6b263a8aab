// No input or filter is symmetric, so a flipped kernel or a swapped axis changes the result.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// RUN: tensorcheck run --backend onednn %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=onednn < %t
// RUN: tensorcheck run --backend eigen %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=eigen < %t
// WHERE: ran on [[BACKEND]]: {{.*}}conv

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [1, 2, 4, 5], values = [-1, 2, 7, -9, 5, -2, -8, -4, -6, 2, 6, -2, 3, 8, -6, 9, -2, -9, -3, 4, -1, -4, 3, -4, -7, -5, 5, -5, -5, -9, -9, -3, -3, -4, -4, 0, 1, -3, 8, -3]} : (!phi.context<CPU>) -> !t
  %w = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 2, 2, 3], values = [-4, -3, 3, 0, -9, 2, 4, -4, -5, -1, -7, 1, 0, 9, -9, 1, -7, 0, 2, 0, 6, 1, -4, 6]} : (!phi.context<CPU>) -> !t
  %grouped = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [4, 1, 2, 2], values = [6, -4, -8, -1, -9, 2, 3, -9, 8, 4, 2, 3, 9, -9, 5, -8]} : (!phi.context<CPU>) -> !t
  %channels_last = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3, 4, 2], values = [-4, -3, -6, -2, 5, 2, 7, 2, 7, -1, 5, -6, 9, 2, 0, -8, 4, -7, -3, 1, 7, 2, -5, 1, -1, 8, -7, 0, 1, 0, -4, -7, -5, 0, 6, -4, -8, -7, 8, 3, -8, -2, 2, -1, 5, 4, -5, -8]} : (!phi.context<CPU>) -> !t

  // The defaults.
  %0 = "pd.conv2d"(%x, %w) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 3, 3], value=[45,-15,166,56,100,28,-28,146,-51,-30,127,-163,-71,-40,-200,-80,47,55]
  phi_dt.print_tensor(%0 : !t)

  // Two paddings are [height, width].
  %1 = "pd.conv2d"(%x, %w) {paddings = [0, 1], strides = [1, 2]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 3, 3], value=[75,-15,83,-21,100,120,-57,146,-37,13,127,48,60,-40,70,-3,47,-73]
  phi_dt.print_tensor(%1 : !t)

  // Four are [top, bottom, left, right].
  %2 = "pd.conv2d"(%x, %w) {paddings = [1, 0, 0, 2], strides = [2, 2]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 2, 3], value=[28,109,7,56,28,-40,18,47,-2,-71,-200,-28]
  phi_dt.print_tensor(%2 : !t)

  // Dilation.
  %3 = "pd.conv2d"(%x, %w) {dilations = [3, 2], paddings = [0, 1]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 1, 3], value=[16,124,-11,133,40,-101]
  phi_dt.print_tensor(%3 : !t)

  // Output channels 0 and 1 read input channel 0.
  %4 = "pd.conv2d"(%x, %grouped) {groups = 2, strides = [2, 3]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 4, 2, 2], value=[10,-28,-26,92,79,55,-13,-129,-19,-97,-81,-41,-38,74,-62,64]
  phi_dt.print_tensor(%4 : !t)

  // VALID ignores the paddings.
  %5 = "pd.conv2d"(%x, %w) {padding_algorithm = "VALID", paddings = [2, 2], dilations = [2, 1]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 2, 3], value=[67,-55,20,-5,194,64,-24,74,-226,-75,120,-177]
  phi_dt.print_tensor(%5 : !t)

  // SAME puts the odd cell at the end, and drops the dilation.
  %6 = "pd.conv2d"(%x, %w) {padding_algorithm = "SAME", dilations = [2, 2], strides = [1, 2]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 4, 3], value=[75,-15,83,-21,100,120,-57,146,-37,-38,2,44,13,127,48,60,-40,70,-3,47,-73,105,-4,52]
  phi_dt.print_tensor(%6 : !t)

  // NHWC leaves the filter as it is.
  %7 = "pd.conv2d"(%channels_last, %w) {data_format = "NHWC", paddings = [0, 0, 1, 0]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 3, 2], value=[-36,-75,53,-86,-93,-130,36,-12,37,0,-126,-32,3,65,11,-129,192,107,142,-65,34,88,-69,-232]
  phi_dt.print_tensor(%7 : !t)

  // Windows wholly in the padding give 0.
  %8 = "pd.conv2d"(%x, %w) {paddings = [2, 0], strides = [3, 3]} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1, 2, 3, 1], value=[0,56,0,0,-71,0]
  phi_dt.print_tensor(%8 : !t)
  infrt.return
}
