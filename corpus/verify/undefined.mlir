// A rewrite may not be undefined where its source is defined. Only an integer may overflow on the way,
// if the wrapped result is the same.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 0 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 0 --proof-limit 500000 | FileCheck %s --check-prefix=SOUND
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 7 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 7 --proof-limit 0 | FileCheck %s --check-prefix=SOUND
// WRONG: {{^| }}0 passed, 8 failed, 0 unsupported, 0 undetermined
// SOUND: 8 passed, 0 failed, 0 unsupported, 0 undetermined
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --assume-finite --function masks_a_shift | FileCheck %s
// CHECK: is unpredictable, expected
// CHECK: 'tosa.logical_left_shift' gets operands that it does not allow

//--- source.mlir

func.func @cubes(%x: tensor<6xf32>) -> tensor<6xf32> {
  %m = tosa.abs %x : (tensor<6xf32>) -> tensor<6xf32>
  %s = tosa.mul %x, %x : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  %y = tosa.mul %s, %m : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @masks_a_shift(%x: tensor<6xi32>, %n: tensor<6xi32>) -> tensor<6xi32> {
  %c = "tosa.const"() <{values = dense<31> : tensor<6xi32>}> : () -> tensor<6xi32>
  %m = tosa.bitwise_and %n, %c : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %y = tosa.logical_left_shift %x, %m : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  return %y : tensor<6xi32>
}

func.func @guards_a_divisor(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %bad = tosa.equal %b, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %safe = tosa.select %bad, %one, %b : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  %q = tosa.intdiv %a, %safe : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %y = tosa.select %bad, %zero, %q : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

func.func @replaces_nan_before_a_cast(%x: tensor<6xf32>) -> tensor<6xi8> {
  %c = tosa.clamp %x {min_val = -128.0 : f32, max_val = 127.0 : f32, nan_mode = IGNORE} : (tensor<6xf32>) -> tensor<6xf32>
  %y = tosa.cast %c : (tensor<6xf32>) -> tensor<6xi8>
  return %y : tensor<6xi8>
}

func.func @clamps_one_index(%v: tensor<1x1000x1xi8>, %k: tensor<1x1xi32>) -> tensor<1x1x1xi8> {
  %c = tosa.clamp %k {min_val = 0 : i32, max_val = 999 : i32} : (tensor<1x1xi32>) -> tensor<1x1xi32>
  %y = tosa.gather %v, %c : (tensor<1x1000x1xi8>, tensor<1x1xi32>) -> tensor<1x1x1xi8>
  return %y : tensor<1x1x1xi8>
}

func.func @subtracts_before_it_converts(%a: tensor<6xi32>, %b: tensor<6xi32>) -> tensor<6xf32> {
  %p = tosa.cast %a : (tensor<6xi32>) -> tensor<6xf32>
  %q = tosa.cast %b : (tensor<6xi32>) -> tensor<6xf32>
  %y = tosa.sub %p, %q : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @reorders_before_it_converts(%a: tensor<6xi32>, %b: tensor<6xi32>, %c: tensor<6xi32>) -> tensor<6xf32> {
  %d = tosa.sub %a, %b : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %s = tosa.add %d, %c : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %y = tosa.cast %s : (tensor<6xi32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @takes_a_remainder(%a: tensor<6xi32>, %b: tensor<6xi32>) -> tensor<6xi32> {
  %one = stablehlo.constant dense<1> : tensor<6xi32>
  %n = stablehlo.abs %b : tensor<6xi32>
  %m = stablehlo.maximum %n, %one : tensor<6xi32>
  %y = stablehlo.remainder %a, %m : tensor<6xi32>
  return %y : tensor<6xi32>
}

//--- wrong.mlir

func.func @cubes(%x: tensor<6xf32>) -> tensor<6xf32> {
  %c = "tosa.const"() <{values = dense<3.0> : tensor<6xf32>}> : () -> tensor<6xf32>
  %m = tosa.abs %x : (tensor<6xf32>) -> tensor<6xf32>
  %y = tosa.pow %m, %c : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @masks_a_shift(%x: tensor<6xi32>, %n: tensor<6xi32>) -> tensor<6xi32> {
  %y = tosa.logical_left_shift %x, %n : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  return %y : tensor<6xi32>
}

func.func @guards_a_divisor(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %bad = tosa.equal %b, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %q = tosa.intdiv %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %y = tosa.select %bad, %zero, %q : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

func.func @replaces_nan_before_a_cast(%x: tensor<6xf32>) -> tensor<6xi8> {
  %y = tosa.cast %x : (tensor<6xf32>) -> tensor<6xi8>
  return %y : tensor<6xi8>
}

func.func @clamps_one_index(%v: tensor<1x1000x1xi8>, %k: tensor<1x1xi32>) -> tensor<1x1x1xi8> {
  %c = tosa.clamp %k {min_val = 0 : i32, max_val = 1000 : i32} : (tensor<1x1xi32>) -> tensor<1x1xi32>
  %y = tosa.gather %v, %c : (tensor<1x1000x1xi8>, tensor<1x1xi32>) -> tensor<1x1x1xi8>
  return %y : tensor<1x1x1xi8>
}

func.func @subtracts_before_it_converts(%a: tensor<6xi32>, %b: tensor<6xi32>) -> tensor<6xf32> {
  %d = tosa.sub %a, %b : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %y = tosa.cast %d : (tensor<6xi32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @reorders_before_it_converts(%a: tensor<6xi32>, %b: tensor<6xi32>, %c: tensor<6xi32>) -> tensor<6xf32> {
  %d = tosa.add %a, %c : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %p = tosa.cast %d : (tensor<6xi32>) -> tensor<6xf32>
  %q = tosa.cast %b : (tensor<6xi32>) -> tensor<6xf32>
  %y = tosa.sub %p, %q : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @takes_a_remainder(%a: tensor<6xi32>, %b: tensor<6xi32>) -> tensor<6xi32> {
  %one = stablehlo.constant dense<1> : tensor<6xi32>
  %m = stablehlo.abs %b : tensor<6xi32>
  %y = stablehlo.remainder %a, %m : tensor<6xi32>
  return %y : tensor<6xi32>
}

//--- sound.mlir

func.func @cubes(%x: tensor<6xf32>) -> tensor<6xf32> {
  %m = tosa.abs %x : (tensor<6xf32>) -> tensor<6xf32>
  %s = tosa.mul %m, %m : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  %y = tosa.mul %s, %m : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @masks_a_shift(%x: tensor<6xi32>, %n: tensor<6xi32>) -> tensor<6xi32> {
  %c = "tosa.const"() <{values = dense<31> : tensor<6xi32>}> : () -> tensor<6xi32>
  %m = tosa.bitwise_and %c, %n : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %y = tosa.logical_left_shift %x, %m : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  return %y : tensor<6xi32>
}

func.func @guards_a_divisor(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %bad = tosa.equal %b, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %safe = tosa.select %bad, %one, %b : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  %top = tosa.select %bad, %zero, %a : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  %y = tosa.intdiv %top, %safe : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

func.func @replaces_nan_before_a_cast(%x: tensor<6xf32>) -> tensor<6xi8> {
  %c = tosa.clamp %x {min_val = -128.0 : f32, max_val = 500.0 : f32, nan_mode = IGNORE} : (tensor<6xf32>) -> tensor<6xf32>
  %y = tosa.cast %c : (tensor<6xf32>) -> tensor<6xi8>
  return %y : tensor<6xi8>
}

func.func @clamps_one_index(%v: tensor<1x1000x1xi8>, %k: tensor<1x1xi32>) -> tensor<1x1x1xi8> {
  %d = tosa.clamp %k {min_val = -5 : i32, max_val = 999 : i32} : (tensor<1x1xi32>) -> tensor<1x1xi32>
  %c = tosa.clamp %d {min_val = 0 : i32, max_val = 2000 : i32} : (tensor<1x1xi32>) -> tensor<1x1xi32>
  %y = tosa.gather %v, %c : (tensor<1x1000x1xi8>, tensor<1x1xi32>) -> tensor<1x1x1xi8>
  return %y : tensor<1x1x1xi8>
}

func.func @subtracts_before_it_converts(%a: tensor<6xi32>, %b: tensor<6xi32>) -> tensor<6xf32> {
  %p = tosa.cast %a : (tensor<6xi32>) -> tensor<6xf32>
  %q = tosa.cast %b : (tensor<6xi32>) -> tensor<6xf32>
  %n = tosa.negate %q : (tensor<6xf32>) -> tensor<6xf32>
  %y = tosa.add %p, %n : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @reorders_before_it_converts(%a: tensor<6xi32>, %b: tensor<6xi32>, %c: tensor<6xi32>) -> tensor<6xf32> {
  %d = tosa.add %a, %c : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %s = tosa.sub %d, %b : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %y = tosa.cast %s : (tensor<6xi32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

func.func @takes_a_remainder(%a: tensor<6xi32>, %b: tensor<6xi32>) -> tensor<6xi32> {
  %one = stablehlo.constant dense<1> : tensor<6xi32>
  %n = stablehlo.abs %b : tensor<6xi32>
  %m = stablehlo.maximum %one, %n : tensor<6xi32>
  %y = stablehlo.remainder %a, %m : tensor<6xi32>
  return %y : tensor<6xi32>
}
