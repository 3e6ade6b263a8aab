// Broadcasting by axis, functions and flattening.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// RUN: tensorcheck run --backend onednn %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=onednn < %t
// RUN: tensorcheck run --backend eigen %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=eigen < %t
// WHERE: ran on [[BACKEND]]: {{.*}}add{{.*}}relu

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 2, 2], values = [6, -3, -5, -7, 2, -9, 3, -6]} : (!phi.context<CPU>) -> !t
  %v = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2], values = [10, 200]} : (!phi.context<CPU>) -> !t
  %m = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 2], values = [1, 2, 4, 8]} : (!phi.context<CPU>) -> !t
  %column = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 1, 1], values = [100, 200]} : (!phi.context<CPU>) -> !t
  %r = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [4], values = [-3, -1, 0.5, 3]} : (!phi.context<CPU>) -> !t

  // The vector fits every axis, so only the right one gives these sums.
  %0 = "pd.elementwise_add"(%x, %v) {axis = 0} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[16,7,5,3,202,191,203,194]
  phi_dt.print_tensor(%0 : !t)
  %1 = "pd.elementwise_add"(%x, %v) {axis = 1} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[16,7,195,193,12,1,203,194]
  phi_dt.print_tensor(%1 : !t)
  %2 = "pd.elementwise_add"(%x, %v) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[16,197,5,193,12,191,13,194]
  phi_dt.print_tensor(%2 : !t)
  %3 = "pd.elementwise_add"(%x, %v) {axis = -2} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[16,7,195,193,12,1,203,194]
  phi_dt.print_tensor(%3 : !t)

  // Either operand may have the lower rank.
  %4 = "pd.elementwise_sub"(%v, %x) {axis = 1} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[4,13,205,207,8,19,197,206]
  phi_dt.print_tensor(%4 : !t)
  %5 = "pd.elementwise_mul"(%x, %m) {axis = 0} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[6,-3,-10,-14,8,-36,24,-48]
  phi_dt.print_tensor(%5 : !t)
  %6 = "pd.elementwise_div"(%x, %m) {axis = -1} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[6,-1.5,-1.25,-0.875,2,-4.5,0.75,-0.75]
  phi_dt.print_tensor(%6 : !t)

  // Equal ranks.
  %7 = "pd.elementwise_add"(%x, %column) {axis = 0} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[106,97,95,93,202,191,203,194]
  phi_dt.print_tensor(%7 : !t)

  // Equal shapes do not look at the axis.
  %8 = "pd.elementwise_add"(%x, %x) {axis = 7} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[12,-6,-10,-14,4,-18,6,-12]
  phi_dt.print_tensor(%8 : !t)

  // Functions.
  %9 = "pd.relu"(%r) : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[4], value=[0,0,0.5,3]
  phi_dt.print_tensor(%9 : !t)
  %10 = "pd.abs"(%r) : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[4], value=[3,1,0.5,3]
  phi_dt.print_tensor(%10 : !t)
  %11 = "pd.sign"(%r) : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[4], value=[-1,-1,1,1]
  phi_dt.print_tensor(%11 : !t)
  %12 = "pd.sigmoid"(%r) : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[4], value=[0.0474259,0.268941,0.622459,0.952574]
  phi_dt.print_tensor(%12 : !t)
  %13 = "pd.tanh"(%r) : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[4], value=[-0.995055,-0.761594,0.462117,0.995055]
  phi_dt.print_tensor(%13 : !t)

  // stop_axis is inclusive, and negative axes count from the end.
  %14 = "pd.flatten_contiguous_range"(%x) {start_axis = 0, stop_axis = 1} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[4, 2], value=[6,-3,-5,-7,2,-9,3,-6]
  phi_dt.print_tensor(%14 : !t)
  %15 = "pd.flatten_contiguous_range"(%x) {start_axis = -2, stop_axis = -1} : (!t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 4], value=[6,-3,-5,-7,2,-9,3,-6]
  phi_dt.print_tensor(%15 : !t)
  infrt.return
}
