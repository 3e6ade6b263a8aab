// RUN: tensorcheck opt --fold-constants %s > %t
// RUN: FileCheck %s < %t
// RUN: tensorcheck verify %s %t
// What a function prints is compared.
// RUN: sed 's/pd.relu6/pd.relu/' %s > %t.wrong
// RUN: %exits 1 tensorcheck verify %s %t.wrong
// RUN: grep -v print_tensor %s > %t.silent
// RUN: %exits 1 tensorcheck verify %s %t.silent

!dense = !infrt.dense_tensor<CPU, FP32, NCHW>
!context = !phi.context<CPU>

// CHECK-LABEL: @folded
// CHECK-NEXT: create_context
// CHECK-NEXT: dims = [1, 2], values = [0.000000e+00 : f32, 6.000000e+00 : f32]
// CHECK-NOT: pd.
func @folded() {
  %context = "phi_dt.create_context.cpu"() : () -> !context
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [1, 2], values = [1.0, 2.0]} : (!context) -> !dense
  %w = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2, 2], values = [1.0, 2.0, -3.0, 4.0]} : (!context) -> !dense
  %b = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [1.0, 1.0]} : (!context) -> !dense
  %p = "pd.FC"(%x, %w, %b) : (!dense, !dense, !dense) -> !dense
  %y = "pd.relu6"(%p) : (!dense) -> !dense
  "phi_dt.print_tensor"(%y) : (!dense) -> ()
  infrt.return
}

// CHECK-LABEL: @overwritten
// CHECK: pd.abs
func @overwritten() {
  %context = "phi_dt.create_context.cpu"() : () -> !context
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [1.0, 2.0]} : (!context) -> !dense
  "phi_dt.fill_dense_tensor.f32"(%x) {value = [-3.0, 4.0]} : (!dense) -> ()
  %y = "pd.abs"(%x) : (!dense) -> !dense
  "phi_dt.print_tensor"(%y) : (!dense) -> ()
  infrt.return
}
