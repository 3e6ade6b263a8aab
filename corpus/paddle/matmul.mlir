// Transposes, batches and vectors.
// The expected values come from plain loops over Paddle's formulas, written apart from tensorcheck.

// RUN: tensorcheck run --backend reference %s 2> %t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=WHERE -DBACKEND=reference < %t
// WHERE: ran on [[BACKEND]]: {{.*}}matmul

!t = !infrt.dense_tensor<CPU, FP32, NCHW>

func @main() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %a = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3], values = [-8, 6, -2, -4, -8, -5]} : (!phi.context<CPU>) -> !t
  %b = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3, 2], values = [-6, 1, -4, 6, -3, 8]} : (!phi.context<CPU>) -> !t
  %square = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3, 3], values = [-8, 4, 5, 2, 3, -7, 9, -3, -2]} : (!phi.context<CPU>) -> !t
  %v = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [3], values = [2, -9, 2]} : (!phi.context<CPU>) -> !t
  %batch_a = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 1, 2, 3], values = [3, -1, 4, -6, 8, 2, -8, 8, 0, -6, 0, 8]} : (!phi.context<CPU>) -> !t
  %batch_b = "phi_dt.create_host_inited_dense_tensor.f32"(%ctx) {dims = [2, 3, 2], values = [7, 1, 9, 0, 2, -5, 4, 4, 9, 8, 2, 5]} : (!phi.context<CPU>) -> !t

  // Plain.
  %0 = "pd.matmul_v2"(%a, %b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2], value=[30,12,71,-92]
  phi_dt.print_tensor(%0 : !t)

  // Each flag alone, where the shapes would not notice, and both.
  %1 = "pd.matmul_v2"(%square, %square) {trans_x = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[3, 3], value=[149,-53,-72,-53,34,5,-72,5,78]
  phi_dt.print_tensor(%1 : !t)
  %2 = "pd.matmul_v2"(%square, %square) {trans_y = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[3, 3], value=[105,-39,-94,-39,62,23,-94,23,94]
  phi_dt.print_tensor(%2 : !t)
  %3 = "pd.matmul_v2"(%a, %b) {trans_x = true, trans_y = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[3, 3], value=[44,8,-8,-44,-72,-82,7,-22,-34]
  phi_dt.print_tensor(%3 : !t)

  // Batches broadcast both ways.
  %4 = "pd.matmul_v2"(%batch_a, %batch_b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2, 2], value=[20,-17,34,-16,11,24,52,50,16,-8,-26,-46,40,32,-8,16]
  phi_dt.print_tensor(%4 : !t)
  %5 = "pd.matmul_v2"(%a, %batch_b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2, 2], value=[-6,2,-110,21,18,6,-98,-105]
  phi_dt.print_tensor(%5 : !t)

  // A vector loses its added dimension.
  %6 = "pd.matmul_v2"(%v, %batch_b) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 2], value=[-63,-8,-69,-54]
  phi_dt.print_tensor(%6 : !t)
  %7 = "pd.matmul_v2"(%batch_a, %v) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2, 1, 2], value=[23,-80,-88,4]
  phi_dt.print_tensor(%7 : !t)
  %8 = "pd.matmul_v2"(%b, %v) {trans_x = true} : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[2], value=[18,-36]
  phi_dt.print_tensor(%8 : !t)

  // Two vectors give one element.
  %9 = "pd.matmul_v2"(%v, %v) : (!t, !t) -> !t
  // CHECK: dense_tensor: shape=shape[1], value=[89]
  phi_dt.print_tensor(%9 : !t)
  infrt.return
}
