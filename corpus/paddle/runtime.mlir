// What infrtexec prints, to the character: headers, scalars, strings, shapes and number formats.

// RUN: tensorcheck run -i %s | FileCheck %s --match-full-lines --strict-whitespace
// RUN: tensorcheck run - < %s | count 16

// A function with arguments is named but not run, and a call names nothing.
//      CHECK:@ratio
// CHECK-NEXT:@scalars
func @ratio(%a: i32, %b: i32) -> (i32, i32) {
  %q = "infrt.div.i32"(%a, %b) : (i32, i32) -> i32
  %d = infrt.sub.i32 %a, %b
  infrt.print.i32 %q
  infrt.return %q, %d : i32, i32
}

func @scalars() -> f32 {
  %a = infrt.constant.i32 -7
  %b = infrt.constant.i32 2
  // CHECK-NEXT:-3
  %q, %d = infrt.call @ratio(%a, %b) : (i32, i32) -> (i32, i32)
  %p = infrt.mul.i32 %q, %d
  // CHECK-NEXT:27
  "infrt.print.i32"(%p) : (i32) -> ()
  %one = infrt.constant.f32 1.0
  %three = infrt.constant.f32 3.0
  %third = infrt.div.f32 %one, %three
  %sum = "infrt.add.f32"(%third, %three) : (f32, f32) -> f32
  // CHECK-NEXT:3.33333
  infrt.print.f32 %sum
  infrt.return %sum : f32
}

// CHECK-NEXT:@strings.and.shapes
func.func @strings.and.shapes() {
  %text = infrt.get_string("two words")
  // CHECK-NEXT:string = two words
  infrt.print_string(%text)
  %shape = ts.build_shape [2 : i64, 30 : i64, 4]
  // CHECK-NEXT:shape[2,30,4]
  ts.print_shape %shape
  return
}

// CHECK-NEXT:@formats
func @formats() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %x = "phi_dt.create_dense_tensor.cpu"(%ctx) {dims = [2, 3], precision = #infrt.precision<FP32>, layout = #infrt.layout<NHWC>, lod = [1]} : (!phi.context<CPU>) -> !infrt.dense_tensor<CPU, FP32, NHWC>
  "phi_dt.fill_dense_tensor.f32"(%x) {value = [1.0e6, 123456.0, -0.0, 0.0001, 0.00001, 0x7F800000 : f32]} : (!infrt.dense_tensor<CPU,FP32,NHWC>) -> ()
  // CHECK-NEXT:dense_tensor: shape=shape[2, 3], value=[1e+06,123456,-0,0.0001,1e-05,inf]
  "phi_dt.print_tensor"(%x) : (!infrt.dense_tensor<CPU, FP32, NHWC>) -> ()
  // CHECK-NEXT:tensor: shape=shape[2,3], values=[1e+06, 123456, -0, 0.0001, 1e-05, inf]
  dt.print_tensor (%x : !infrt.dense_tensor<CPU, FP32, NHWC>)

  %long = dt.create_uninit_tensor.i64 [2] -> !infrt.tensor<X86, NCHW, I64>
  dt.fill_tensor_with_constant.i64 (%long : !infrt.tensor<X86, NCHW, I64>) {value = 9007199254740993}
  // CHECK-NEXT:tensor: shape=shape[2], values=[9007199254740993, 9007199254740993]
  dt.print_tensor (%long : !infrt.tensor<X86, NCHW, I64>)

  %none = dt.create_uninit_tensor.f64 [3, 0] -> !infrt.tensor<X86, NCHW, F64>
  // CHECK-NEXT:tensor: shape=shape[3,0], values=[]
  dt.print_tensor (%none : !infrt.tensor<X86, NCHW, F64>)
  infrt.return
}

// CHECK-NEXT:@kernel
func @kernel() {
  %ctx = "phi_dt.create_context.cpu"() : () -> !phi.context<CPU>
  %x = "phi_dt.create_inited_dense_tensor.cpu.f32"(%ctx) {dims = [2], value = -2.5 : f32} : (!phi.context<CPU>) -> !infrt.dense_tensor<CPU, FP32, NCHW>
  %y = "phi_cpu.sign.float32.any"(%ctx, %x) : (!phi.context<CPU>, !infrt.dense_tensor<CPU, FP32, NCHW>) -> !infrt.dense_tensor<CPU, FP32, NCHW>
  // CHECK-NEXT:dense_tensor: shape=shape[2], value=[-1,-1]
  phi_dt.print_tensor (%y : !infrt.dense_tensor<CPU, FP32, NCHW>)
  infrt.return
}
// CHECK-EMPTY:
