// RUN: tensorcheck opt --pd-op-fuse %s > %t
// RUN: FileCheck %s < %t
// RUN: tensorcheck verify %s %t --assume-finite
// RUN: tensorcheck run %s > %t.before
// RUN: tensorcheck run --backend onednn %t | diff - %t.before
// Without any one precondition, the pass is wrong.
// RUN: %if mutant-folder %{ %exits 1 tensorcheck verify %s --assume-finite --optimizer 'mutant-folder layout --pd-op-fuse' | grep other_layout %}
// RUN: %if mutant-folder %{ %exits 1 tensorcheck verify %s --assume-finite --optimizer 'mutant-folder transpose --pd-op-fuse' | grep transposed %}
// RUN: %if mutant-folder %{ %exits 1 tensorcheck verify %s --assume-finite --optimizer 'mutant-folder axis --pd-op-fuse' | grep bias_down_the_rows %}

!dense = !infrt.dense_tensor<CPU, FP32, NCHW>
!context = !phi.context<CPU>

// The factors are 4 / sqrt(3 + 1) = 2 and 3 / sqrt(0 + 1) = 3.
// CHECK-LABEL: @batch_norm_into_conv
// CHECK: %[[W:[0-9]+]] = {{.*}}values = [2.000000e+00 : f32, 4.000000e+00 : f32, 9.000000e+00 : f32, 1.200000e+01 : f32]
// CHECK-NEXT: %[[B:[0-9]+]] = {{.*}}values = [-3.000000e+00 : f32, 7.000000e+00 : f32]
// CHECK-NEXT: %[[CONV:.*]] = "pd.conv2d"(%{{.*}}, %[[W]])
// CHECK-NEXT: "pd.elementwise_add"(%[[CONV]], %[[B]]) {axis = 1 : si32}
// CHECK-NOT: pd.
func @batch_norm_into_conv() {
  %context = "phi_dt.create_context.cpu"() : () -> !context
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [1, 2, 2, 2], values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]} : (!context) -> !dense
  %w = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2, 2, 1, 1], values = [1.0, 2.0, 3.0, 4.0]} : (!context) -> !dense
  %scale = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [4.0, 3.0]} : (!context) -> !dense
  %bias = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [1.0, 10.0]} : (!context) -> !dense
  %mean = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [2.0, 1.0]} : (!context) -> !dense
  %variance = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [3.0, 0.0]} : (!context) -> !dense
  %conv = "pd.conv2d"(%x, %w) : (!dense, !dense) -> !dense
  %y:3 = "pd.batch_norm"(%conv, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 1.0 : f32} : (!dense, !dense, !dense, !dense, !dense) -> (!dense, !dense, !dense)
  "phi_dt.print_tensor"(%y#0) : (!dense) -> ()
  infrt.return
}

// CHECK-LABEL: @other_layout
// CHECK: pd.batch_norm
func @other_layout() {
  %context = "phi_dt.create_context.cpu"() : () -> !context
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [1, 2, 2, 2], values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]} : (!context) -> !dense
  %w = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2, 2, 1, 1], values = [1.0, 2.0, 3.0, 4.0]} : (!context) -> !dense
  %scale = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [4.0, 3.0]} : (!context) -> !dense
  %bias = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [1.0, 10.0]} : (!context) -> !dense
  %mean = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [2.0, 1.0]} : (!context) -> !dense
  %variance = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [3.0, 0.0]} : (!context) -> !dense
  %conv = "pd.conv2d"(%x, %w) : (!dense, !dense) -> !dense
  %y:3 = "pd.batch_norm"(%conv, %scale, %bias, %mean, %variance) {data_layout = "NHWC", epsilon = 1.0 : f32} : (!dense, !dense, !dense, !dense, !dense) -> (!dense, !dense, !dense)
  "phi_dt.print_tensor"(%y#0) : (!dense) -> ()
  infrt.return
}

// CHECK-LABEL: @filter_is_overwritten
// CHECK: pd.batch_norm
func @filter_is_overwritten() {
  %context = "phi_dt.create_context.cpu"() : () -> !context
  %x = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [1, 2, 2, 2], values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]} : (!context) -> !dense
  %w = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2, 2, 1, 1], values = [1.0, 2.0, 3.0, 4.0]} : (!context) -> !dense
  "phi_dt.fill_dense_tensor.f32"(%w) {value = [4.0, 3.0, 2.0, 1.0]} : (!dense) -> ()
  %scale = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [4.0, 3.0]} : (!context) -> !dense
  %bias = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [1.0, 10.0]} : (!context) -> !dense
  %mean = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [2.0, 1.0]} : (!context) -> !dense
  %variance = "phi_dt.create_host_inited_dense_tensor.f32"(%context) {dims = [2], values = [3.0, 0.0]} : (!context) -> !dense
  %conv = "pd.conv2d"(%x, %w) : (!dense, !dense) -> !dense
  %y:3 = "pd.batch_norm"(%conv, %scale, %bias, %mean, %variance) {data_layout = "NCHW", epsilon = 1.0 : f32} : (!dense, !dense, !dense, !dense, !dense) -> (!dense, !dense, !dense)
  "phi_dt.print_tensor"(%y#0) : (!dense) -> ()
  infrt.return
}

// CHECK-LABEL: @fully_connected
// CHECK-NEXT: "pd.FC"(%arg0, %arg1, %arg2) {in_num_col_dims = 1 : i32}
func @fully_connected(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>, %b: tensor<2xf32>) -> tensor<2x2xf32> {
  %p = "pd.matmul_v2"(%x, %w) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = "pd.elementwise_add"(%p, %b) {axis = 1 : si32} : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  infrt.return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @transposed
// CHECK: pd.matmul_v2
func @transposed(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>, %b: tensor<2xf32>) -> tensor<2x2xf32> {
  %p = "pd.matmul_v2"(%x, %w) {trans_y = true} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = "pd.elementwise_add"(%p, %b) {axis = 1 : si32} : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  infrt.return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @bias_down_the_rows
// CHECK: pd.matmul_v2
func @bias_down_the_rows(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>, %b: tensor<2xf32>) -> tensor<2x2xf32> {
  %p = "pd.matmul_v2"(%x, %w) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = "pd.elementwise_add"(%p, %b) {axis = 0 : si32} : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  infrt.return %y : tensor<2x2xf32>
}
