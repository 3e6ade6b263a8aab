// Known answers of the floating-point operators.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s --implicit-check-not=warning

// CHECK-LABEL: @arithmetic
func.func @arithmetic() -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %x = arith.constant dense<[-0.0, 0.0, 0x7FC00000, -2.5]> : tensor<4xf32>
  %y = arith.constant dense<[0.0, -0.0, 1.0, 2.0]> : tensor<4xf32>
  %0 = arith.addf %x, %y : tensor<4xf32>
  // CHECK-NEXT: [0, 0, nan, -0.5]
  %1 = arith.subf %x, %y : tensor<4xf32>
  // CHECK-NEXT: [-0, 0, nan, -4.5]
  %2 = arith.mulf %x, %y : tensor<4xf32>
  // CHECK-NEXT: [-0, -0, nan, -5]
  %3 = arith.divf %x, %y : tensor<4xf32>
  // CHECK-NEXT: [nan, nan, nan, -1.25]
  %4 = arith.remf %x, %y : tensor<4xf32>
  // CHECK-NEXT: [nan, nan, nan, -0.5]
  %5 = arith.maximumf %x, %y : tensor<4xf32>
  // CHECK-NEXT: [0, 0, nan, 2]
  %6 = arith.minimumf %x, %y : tensor<4xf32>
  // CHECK-NEXT: [-0, -0, nan, -2.5]
  %7 = arith.maxnumf %x, %y : tensor<4xf32>
  // CHECK-NEXT: 0, 1, 2]
  %8 = arith.minnumf %x, %y : tensor<4xf32>
  // CHECK-NEXT: 0, 1, -2.5]
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @signs_and_steps
func.func @signs_and_steps() -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %x = arith.constant dense<[-0.0, 0.0, 0x7FC00000, -2.5]> : tensor<4xf32>
  %y = arith.constant dense<[0.0, -0.0, 1.0, 2.0]> : tensor<4xf32>
  %0 = arith.negf %y : tensor<4xf32>
  // CHECK-NEXT: [-0, 0, -1, -2]
  %1 = math.copysign %x, %y : tensor<4xf32>
  // CHECK-NEXT: [0, -0, nan, 2.5]
  %2 = math.absf %x : tensor<4xf32>
  // CHECK-NEXT: [0, 0, nan, 2.5]
  %3 = math.ceil %x : tensor<4xf32>
  // CHECK-NEXT: [-0, 0, nan, -2]
  %4 = math.floor %x : tensor<4xf32>
  // CHECK-NEXT: [-0, 0, nan, -3]
  %5 = math.trunc %x : tensor<4xf32>
  // CHECK-NEXT: [-0, 0, nan, -2]
  %6 = math.round %x : tensor<4xf32>
  // CHECK-NEXT: [-0, 0, nan, -3]
  %7 = math.roundeven %x : tensor<4xf32>
  // CHECK-NEXT: [-0, 0, nan, -2]
  return %0, %1, %2, %3, %4, %5, %6, %7 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @comparisons
func.func @comparisons() -> (tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>) {
  %x = arith.constant dense<[-0.0, 0.0, 0x7FC00000, -2.5]> : tensor<4xf32>
  %y = arith.constant dense<[0.0, -0.0, 1.0, 2.0]> : tensor<4xf32>
  %0 = arith.cmpf oeq, %x, %y : tensor<4xf32>
  // CHECK-NEXT: [1, 1, 0, 0]
  %1 = arith.cmpf one, %x, %y : tensor<4xf32>
  // CHECK-NEXT: [0, 0, 0, 1]
  %2 = arith.cmpf uge, %x, %y : tensor<4xf32>
  // CHECK-NEXT: [1, 1, 1, 0]
  %3 = arith.cmpf uno, %x, %y : tensor<4xf32>
  // CHECK-NEXT: [0, 0, 1, 0]
  return %0, %1, %2, %3 : tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>
}

// CHECK-LABEL: @classes
func.func @classes() -> (tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>) {
  %x = arith.constant dense<[1.0e-40, 0xFF800000, 0x7FC00000, 1.0]> : tensor<4xf32>
  %0 = math.isnan %x : tensor<4xf32>
  // CHECK-NEXT: [0, 0, 1, 0]
  %1 = math.isinf %x : tensor<4xf32>
  // CHECK-NEXT: [0, 1, 0, 0]
  %2 = math.isfinite %x : tensor<4xf32>
  // CHECK-NEXT: [1, 0, 0, 1]
  %3 = math.isnormal %x : tensor<4xf32>
  // CHECK-NEXT: [0, 0, 0, 1]
  return %0, %1, %2, %3 : tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>
}

// CHECK-LABEL: @conversions
func.func @conversions() -> (i10, i8, f32, f32, bf16, bf16, f64) {
  %x = arith.constant -257.5 : f32
  %p = arith.constant 200.9 : f32
  %n = arith.constant -1 : i8
  %0 = arith.fptosi %x : f32 to i10
  // CHECK-NEXT: s16 -257{{$}}
  %1 = arith.fptoui %p : f32 to i8
  // CHECK-NEXT: s8 -56{{$}}
  %2 = arith.sitofp %n : i8 to f32
  // CHECK-NEXT: f32 -1{{$}}
  %3 = arith.uitofp %n : i8 to f32
  // CHECK-NEXT: f32 255{{$}}
  %4 = arith.truncf %x : f32 to bf16
  // CHECK-NEXT: bf16 -258{{$}}
  %5 = arith.truncf %x upward : f32 to bf16
  // CHECK-NEXT: bf16 -256{{$}}
  %6 = arith.extf %5 : bf16 to f64
  // CHECK-NEXT: f64 -256{{$}}
  return %0, %1, %2, %3, %4, %5, %6 : i10, i8, f32, f32, bf16, bf16, f64
}

// 4097^2 is 2^24 + 8193, which f32 cannot hold.
// CHECK-LABEL: @rounds_once
func.func @rounds_once() -> (f32) {
  %x = arith.constant 4097.0 : f32
  %c = arith.constant -16777216.0 : f32
  %0 = math.fma %x, %x, %c : f32
  // CHECK-NEXT: f32 8193{{$}}
  return %0 : f32
}

// CHECK-LABEL: @exponentials
func.func @exponentials() -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %h = arith.constant 0.5 : f32
  %e = arith.constant 8.0 : f32
  %n = arith.constant -3 : i32
  %0 = math.exp %h : f32
  // CHECK-NEXT: f32 1.64872{{[0-9]*}}{{$}}
  %1 = math.exp2 %h : f32
  // CHECK-NEXT: f32 1.41421{{[0-9]*}}{{$}}
  %2 = math.expm1 %h : f32
  // CHECK-NEXT: f32 0.64872{{[0-9]*}}{{$}}
  %3 = math.log %e : f32
  // CHECK-NEXT: f32 2.07944{{[0-9]*}}{{$}}
  %4 = math.log2 %e : f32
  // CHECK-NEXT: f32 3{{[0-9]*}}{{$}}
  %5 = math.log10 %e : f32
  // CHECK-NEXT: f32 0.9030{{[0-9]*}}{{$}}
  %6 = math.log1p %e : f32
  // CHECK-NEXT: f32 2.19722{{[0-9]*}}{{$}}
  %7 = math.sqrt %e : f32
  // CHECK-NEXT: f32 2.82842{{[0-9]*}}{{$}}
  %8 = math.rsqrt %e : f32
  // CHECK-NEXT: f32 0.35355{{[0-9]*}}{{$}}
  %9 = math.cbrt %e : f32
  // CHECK-NEXT: f32 2{{[0-9]*}}{{$}}
  %10 = math.powf %h, %e : f32
  // CHECK-NEXT: f32 0.00390625{{$}}
  %11 = math.fpowi %h, %n : f32, i32
  // CHECK-NEXT: f32 8{{$}}
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @circular
func.func @circular() -> (f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %h = arith.constant 0.5 : f32
  %0 = math.sin %h : f32
  // CHECK-NEXT: f32 0.47942{{[0-9]*}}{{$}}
  %1 = math.cos %h : f32
  // CHECK-NEXT: f32 0.87758{{[0-9]*}}{{$}}
  %2 = math.tan %h : f32
  // CHECK-NEXT: f32 0.54630{{[0-9]*}}{{$}}
  %3 = math.asin %h : f32
  // CHECK-NEXT: f32 0.52359{{[0-9]*}}{{$}}
  %4 = math.acos %h : f32
  // CHECK-NEXT: f32 1.04719{{[0-9]*}}{{$}}
  %5 = math.atan %h : f32
  // CHECK-NEXT: f32 0.46364{{[0-9]*}}{{$}}
  %6 = math.atan2 %h, %h : f32
  // CHECK-NEXT: f32 0.78539{{[0-9]*}}{{$}}
  %7:2 = math.sincos %h : f32
  // CHECK-NEXT: f32 0.47942{{[0-9]*}}{{$}}
  // CHECK-NEXT: f32 0.87758{{[0-9]*}}{{$}}
  return %0, %1, %2, %3, %4, %5, %6, %7#0, %7#1 : f32, f32, f32, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @hyperbolic
func.func @hyperbolic() -> (f32, f32, f32, f32, f32, f32, f32, f32) {
  %h = arith.constant -0.5 : f32
  %e = arith.constant 2.0 : f32
  %0 = math.sinh %h : f32
  // CHECK-NEXT: f32 -0.52109{{[0-9]*}}{{$}}
  %1 = math.cosh %h : f32
  // CHECK-NEXT: f32 1.12762{{[0-9]*}}{{$}}
  %2 = math.tanh %h : f32
  // CHECK-NEXT: f32 -0.46211{{[0-9]*}}{{$}}
  %3 = math.asinh %h : f32
  // CHECK-NEXT: f32 -0.48121{{[0-9]*}}{{$}}
  %4 = math.acosh %e : f32
  // CHECK-NEXT: f32 1.31695{{[0-9]*}}{{$}}
  %5 = math.atanh %h : f32
  // CHECK-NEXT: f32 -0.54930{{[0-9]*}}{{$}}
  %6 = math.erf %h : f32
  // CHECK-NEXT: f32 -0.5204{{[0-9]*}}{{$}}
  %7 = math.erfc %h : f32
  // CHECK-NEXT: f32 1.5204{{[0-9]*}}{{$}}
  return %0, %1, %2, %3, %4, %5, %6, %7 : f32, f32, f32, f32, f32, f32, f32, f32
}
