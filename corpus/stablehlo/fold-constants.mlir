// RUN: tensorcheck opt --fold-constants %s > %t
// RUN: FileCheck %s < %t
// RUN: tensorcheck verify %s %t
// RUN: sed 's/subtract/add/' %s > %t.wrong
// RUN: %exits 1 tensorcheck verify %t.wrong %t

// The folder's own arithmetic meets the assertions that the reference does.
// RUN: tensorcheck opt --fold-constants %S/elementwise.mlir | tensorcheck run -
// RUN: tensorcheck opt --fold-constants %S/movement.mlir > %t.movement
// RUN: tensorcheck opt --fold-constants %S/sums.mlir > %t.sums
// RUN: tensorcheck run %t.movement && tensorcheck run %t.sums
// RUN: cat %t.movement %t.sums | grep 'stablehlo\.' | not grep -v stablehlo.constant

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[C:.*]] = stablehlo.constant dense<[-1.500000e+00, 5.000000e-01]> : tensor<2xf32>
// CHECK-NEXT: stablehlo.multiply %arg0, %[[C]]
func.func @chain(%x: tensor<2xf32>) -> tensor<2xf32> {
  %steps = stablehlo.iota dim = 0 : tensor<4xf32>
  %even = stablehlo.slice %steps [0:4:2] : (tensor<4xf32>) -> tensor<2xf32>
  %middle = stablehlo.constant dense<1.5> : tensor<2xf32>
  %centred = stablehlo.subtract %even, %middle : tensor<2xf32>
  %y = stablehlo.multiply %x, %centred : tensor<2xf32>
  return %y : tensor<2xf32>
}

// What the specification leaves to the implementation stays.
// CHECK-LABEL: @overflow
// CHECK: stablehlo.add
func.func @overflow() -> tensor<i8> {
  %a = stablehlo.constant dense<100> : tensor<i8>
  %y = stablehlo.add %a, %a : tensor<i8>
  return %y : tensor<i8>
}
