// RUN: tensorcheck run %s | FileCheck %s

!dense = !infrt.dense_tensor<CPU, FP32, NCHW>

// CHECK: value=[2.5,2.5]
func @main() {
  %context = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %x = "phi_dt.create_inited_dense_tensor.cpu.f32"(%context) {dims = [2], value = -2.5 : f32} : (!phi.context<CPU>) -> !dense
  %y = "phi_cpu.abs.float32.any"(%context, %x) : (!phi.context<CPU>, !dense) -> !dense
  "phi_dt.print_tensor"(%y) : (!dense) -> ()
  infrt.return
}
