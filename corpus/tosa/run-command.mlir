// Arguments from a seed or from .npy files, results as .npy, and backends.

// RUN: rm -rf %t && tensorcheck run %s --seed 3 --out %t > %t.drawn
// RUN: FileCheck %s --check-prefix=DRAWN < %t.drawn
// DRAWN: @square
// DRAWN-NEXT: %arg0 = 1x2x2xf32
// DRAWN: @negate
// RUN: tensorcheck run -i %s --seed 3 | diff - %t.drawn
// RUN: tensorcheck run %s --seed 4 | not diff - %t.drawn

// Negating a saved result gives the saved argument back, byte for byte.
// RUN: tensorcheck run %s --function negate --input %t/negate.result0.npy --out %t/back
// RUN: cmp %t/back/negate.result0.npy %t/negate.arg0.npy

// RUN: tensorcheck run %s --function square --print-limit 3 --values exact | FileCheck %s --check-prefix=SHORT
// SHORT: result 0 = 1x2x2xf32 {{\[+-?[0-9]+, -?[0-9]+\], \[-?[0-9]+}}, ...]]]

// RUN: tensorcheck run %s --function square --backend eigen --check 2>&1 | FileCheck %s --check-prefix=WHERE -DBACKEND=eigen
// RUN: tensorcheck run %s --function square --backend onednn --check 2>&1 | FileCheck %s --check-prefix=WHERE -DBACKEND=onednn
// WHERE: ran on [[BACKEND]]: matmul x1
// WHERE-NEXT: ran on reference ({{.*}}): reverse x1
// WHERE-NEXT: checked 1 operator(s) against the reference: 0 wrong

// RUN: %exits 2 tensorcheck run %s --input %t/negate.arg0.npy 2>&1 | FileCheck %s --check-prefix=WHICH
// WHICH: choose it with --function
// RUN: %exits 2 tensorcheck run %s --function square --input %t/negate.arg0.npy 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: negate.arg0.npy: it holds 2x3xf32, but the argument is 1x2x2xf32
// RUN: %exits 2 tensorcheck run %s --function square --input %s --input %s 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: @square takes 1 argument(s), but --input gives 2
// RUN: %exits 2 tensorcheck run %s --function square --input %s 2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: run-command.mlir: this is not an .npy file
// RUN: %exits 2 tensorcheck run %s --function cube 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: it has no function @cube

func.func @square(%x: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %0 = tosa.matmul %x, %x : (tensor<1x2x2xf32>, tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %1 : tensor<1x2x2xf32>
}

func.func @negate(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = tosa.negate %x : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}
