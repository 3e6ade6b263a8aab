// Each function breaks one REQUIRE of the specification, so that it proves nothing, even about
// itself.

// RUN: %exits 3 tensorcheck verify %s %s | FileCheck %s
// RUN: tensorcheck run %s --function add_overflows 2>&1 | FileCheck %s --check-prefix=WARNING
// WARNING: result 0 = s32 -2147483648
// WARNING: warning: TOSA leaves 1 element(s) of add unpredictable

// CHECK-DAG: @add_overflows ({{.*}}): result 0 is unpredictable
func.func @add_overflows() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<2147483647> : tensor<i32>}> : () -> tensor<i32>
  %1 = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %y = tosa.add %0, %1 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @abs_of_the_least ({{.*}}): result 0 is unpredictable
func.func @abs_of_the_least() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<-2147483648> : tensor<i32>}> : () -> tensor<i32>
  %y = tosa.abs %0 : (tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @negate_the_least ({{.*}}): result 0 is unpredictable
func.func @negate_the_least() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<-2147483648> : tensor<i32>}> : () -> tensor<i32>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = tosa.negate %0, %1, %2 : (tensor<i32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @divide_by_zero ({{.*}}): result 0 is unpredictable
func.func @divide_by_zero() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %1 = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %y = tosa.intdiv %0, %1 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @quotient_overflows ({{.*}}): result 0 is unpredictable
func.func @quotient_overflows() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<-2147483648> : tensor<i32>}> : () -> tensor<i32>
  %1 = "tosa.const"() <{values = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %y = tosa.intdiv %0, %1 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @shift_by_the_width ({{.*}}): result 0 is unpredictable
func.func @shift_by_the_width() -> tensor<i8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<i8>}> : () -> tensor<i8>
  %1 = "tosa.const"() <{values = dense<8> : tensor<i8>}> : () -> tensor<i8>
  %y = tosa.logical_left_shift %0, %1 : (tensor<i8>, tensor<i8>) -> tensor<i8>
  return %y : tensor<i8>
}

// CHECK-DAG: @negative_shift ({{.*}}): result 0 is unpredictable
func.func @negative_shift() -> tensor<i8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<i8>}> : () -> tensor<i8>
  %1 = "tosa.const"() <{values = dense<-1> : tensor<i8>}> : () -> tensor<i8>
  %y = tosa.arithmetic_right_shift %0, %1 {round = false} : (tensor<i8>, tensor<i8>) -> tensor<i8>
  return %y : tensor<i8>
}

// CHECK-DAG: @shifted_narrow_product ({{.*}}): result 0 is unpredictable
func.func @shifted_narrow_product() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<4> : tensor<i8>}> : () -> tensor<i8>
  %1 = "tosa.const"() <{values = dense<4> : tensor<i8>}> : () -> tensor<i8>
  %2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %0, %1, %2 : (tensor<i8>, tensor<i8>, tensor<1xi8>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @shifted_product_overflows ({{.*}}): result 0 is unpredictable
func.func @shifted_product_overflows() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<2147483647> : tensor<i32>}> : () -> tensor<i32>
  %1 = "tosa.const"() <{values = dense<4> : tensor<i32>}> : () -> tensor<i32>
  %2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %0, %1, %2 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @sum_overflows ({{.*}}): result 0 is unpredictable
func.func @sum_overflows() -> tensor<1xi32> {
  %0 = "tosa.const"() <{values = dense<2147483647> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = tosa.reduce_sum %0 {axis = 0 : i32} : (tensor<2xi32>) -> tensor<1xi32>
  return %y : tensor<1xi32>
}

// CHECK-DAG: @negative_base ({{.*}}): result 0 is unpredictable
func.func @negative_base() -> tensor<f32> {
  %0 = "tosa.const"() <{values = dense<-2.0> : tensor<f32>}> : () -> tensor<f32>
  %1 = "tosa.const"() <{values = dense<2.0> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.pow %0, %1 : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-DAG: @zero_to_the_zero ({{.*}}): result 0 is unpredictable
func.func @zero_to_the_zero() -> tensor<f32> {
  %0 = "tosa.const"() <{values = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %1 = "tosa.const"() <{values = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.pow %0, %1 : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-DAG: @nan_to_integer ({{.*}}): result 0 is unpredictable
func.func @nan_to_integer() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<0x7FC00000> : tensor<f32>}> : () -> tensor<f32>
  %y = tosa.cast %0 : (tensor<f32>) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-DAG: @gather_outside ({{.*}}): result 0 is unpredictable
func.func @gather_outside() -> tensor<1x1x1xi32> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1x2x1xi32>}> : () -> tensor<1x2x1xi32>
  %1 = "tosa.const"() <{values = dense<2> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %y = tosa.gather %0, %1 : (tensor<1x2x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32>
  return %y : tensor<1x1x1xi32>
}

// CHECK-DAG: @scatter_twice ({{.*}}): result 0 is unpredictable
func.func @scatter_twice() -> tensor<1x2x1xi32> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1x2x1xi32>}> : () -> tensor<1x2x1xi32>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %2 = "tosa.const"() <{values = dense<5> : tensor<1x2x1xi32>}> : () -> tensor<1x2x1xi32>
  %y = tosa.scatter %0, %1, %2 : (tensor<1x2x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  return %y : tensor<1x2x1xi32>
}

// CHECK-DAG: @short_table ({{.*}}): result 0 is unpredictable
func.func @short_table() -> tensor<i8> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<i8>}> : () -> tensor<i8>
  %1 = "tosa.const"() <{values = dense<1> : tensor<255xi8>}> : () -> tensor<255xi8>
  %y = tosa.table %0, %1 : (tensor<i8>, tensor<255xi8>) -> tensor<i8>
  return %y : tensor<i8>
}

// CHECK-DAG: @value_too_large_for_its_shift ({{.*}}): result 0 is unpredictable
func.func @value_too_large_for_its_shift() -> tensor<i32> {
  %0 = "tosa.const"() <{values = dense<8> : tensor<i32>}> : () -> tensor<i32>
  %1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %y = tosa.rescale %0, %1, %2, %3, %4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<i32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  return %y : tensor<i32>
}

tosa.variable @unset : tensor<f32>
// CHECK-DAG: @never_written ({{.*}}): result 0 is unpredictable
func.func @never_written() -> tensor<f32> {
  %y = tosa.variable_read @unset : tensor<f32>
  return %y : tensor<f32>
}

// CHECK: 0 passed, 0 failed, 0 unsupported, 18 undetermined
