// IEEE 754 fixes each result, down to the sign of a zero, and each flag allows what it names.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 0 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 0 | FileCheck %s --check-prefix=SOUND
// WRONG: {{^| }}0 passed{{.*}} 14 failed, 0 unsupported, 0 undetermined
// SOUND: 14 passed{{.*}} 0 failed, 0 unsupported, 0 undetermined

//--- source.mlir

func.func @adds_zero(%x: f32) -> f32 {
  %z = arith.constant 0.0 : f32
  %r = arith.addf %x, %z : f32
  return %r : f32
}

func.func @zero_in_stablehlo(%x: tensor<f32>) -> tensor<f32> {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %r = stablehlo.subtract %z, %x : tensor<f32>
  return %r : tensor<f32>
}

func.func @hands_on(%r: f32) -> f32 {
  // Nothing here is of any dialect.
  return %r : f32
}

func.func @constant() -> f32 {
  %r = arith.constant -0.0 : f32
  return %r : f32
}

func.func @larger_zero(%x: f32, %y: f32) -> f32 {
  %r = arith.maximumf %x, %y fastmath<nnan> : f32
  return %r : f32
}

func.func @rounds_an_integer_once() -> f32 {
  %n = arith.constant 1152921573326323713 : i64
  %r = arith.sitofp %n : i64 to f32
  return %r : f32
}

func.func @nsz(%x: f32) -> f32 {
  %z = arith.constant 0.0 : f32
  %r = arith.subf %z, %x fastmath<nsz> : f32
  return %r : f32
}

func.func @nnan(%x: f32) -> f32 {
  %r = arith.subf %x, %x fastmath<nnan> : f32
  return %r : f32
}

func.func @keeps_its_order(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %x, %y : f32
  %r = arith.addf %s, %z : f32
  return %r : f32
}

func.func @reassoc(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %x, %y fastmath<reassoc> : f32
  %r = arith.addf %s, %z fastmath<reassoc> : f32
  return %r : f32
}

func.func @gains_a_flag(%x: f32, %y: f32, %z: f32) -> f32 {
  %p = arith.mulf %x, %y fastmath<contract> : f32
  %s = arith.addf %p, %z fastmath<contract> : f32
  %r = arith.divf %s, %y : f32
  return %r : f32
}

func.func @does_not_fuse(%x: f32, %y: f32, %z: f32) -> f32 {
  %p = arith.mulf %x, %y : f32
  %r = arith.addf %p, %z : f32
  return %r : f32
}

func.func @divides(%x: f32) -> f32 {
  %c = arith.constant 3.0 : f32
  %r = arith.divf %x, %c : f32
  return %r : f32
}

func.func @arcp(%x: f32) -> f32 {
  %c = arith.constant 3.0 : f32
  %r = arith.divf %x, %c fastmath<arcp> : f32
  return %r : f32
}

//--- wrong.mlir

func.func @adds_zero(%x: f32) -> f32 {
  %z = arith.constant -0.0 : f32
  %r = arith.addf %x, %z : f32
  return %r : f32
}

func.func @zero_in_stablehlo(%x: tensor<f32>) -> tensor<f32> {
  %r = stablehlo.negate %x : tensor<f32>
  return %r : tensor<f32>
}

func.func @hands_on(%r: f32) -> f32 {
  %z = arith.constant 0.0 : f32
  %s = arith.addf %r, %z : f32
  return %s : f32
}

func.func @constant() -> f32 {
  %r = arith.constant 0.0 : f32
  return %r : f32
}

func.func @larger_zero(%x: f32, %y: f32) -> f32 {
  %r = arith.maxnumf %x, %y : f32
  return %r : f32
}

func.func @rounds_an_integer_once() -> f32 {
  %r = arith.constant 0x5D800000 : f32
  return %r : f32
}

func.func @nsz(%x: f32) -> f32 {
  %r = arith.negf %x fastmath<nnan> : f32
  return %r : f32
}

func.func @nnan(%x: f32) -> f32 {
  %r = arith.subf %x, %x fastmath<ninf, nsz> : f32
  return %r : f32
}

func.func @keeps_its_order(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %y, %z : f32
  %r = arith.addf %x, %s : f32
  return %r : f32
}

func.func @reassoc(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %y, %z : f32
  %r = arith.subf %x, %s : f32
  return %r : f32
}

func.func @gains_a_flag(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = math.fma %x, %y, %z : f32
  %r = arith.divf %s, %y fastmath<arcp> : f32
  return %r : f32
}

func.func @does_not_fuse(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = math.fma %x, %y, %z : f32
  return %r : f32
}

func.func @divides(%x: f32) -> f32 {
  %c = arith.constant 0.33333334 : f32
  %r = arith.mulf %x, %c : f32
  return %r : f32
}

func.func @arcp(%x: f32) -> f32 {
  %c = arith.constant 0.3333 : f32
  %r = arith.mulf %x, %c : f32
  return %r : f32
}

//--- sound.mlir

func.func @adds_zero(%x: f32) -> f32 {
  %z = arith.constant -0.0 : f32
  %r = arith.subf %x, %z : f32
  return %r : f32
}

func.func @zero_in_stablehlo(%x: tensor<f32>) -> tensor<f32> {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %n = stablehlo.negate %x : tensor<f32>
  %r = stablehlo.add %n, %z : tensor<f32>
  return %r : tensor<f32>
}

func.func @hands_on(%r: f32) -> f32 {
  %z = arith.constant -0.0 : f32
  %s = arith.addf %r, %z : f32
  return %s : f32
}

func.func @constant() -> f32 {
  %z = arith.constant 0.0 : f32
  %r = arith.negf %z : f32
  return %r : f32
}

func.func @larger_zero(%x: f32, %y: f32) -> f32 {
  %r = arith.maximumf %y, %x : f32
  return %r : f32
}

func.func @rounds_an_integer_once() -> f32 {
  %r = arith.constant 0x5D800001 : f32
  return %r : f32
}

func.func @nsz(%x: f32) -> f32 {
  %r = arith.negf %x : f32
  return %r : f32
}

func.func @nnan(%x: f32) -> f32 {
  %r = arith.constant 0.0 : f32
  return %r : f32
}

func.func @keeps_its_order(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %y, %x : f32
  %r = arith.addf %z, %s : f32
  return %r : f32
}

func.func @reassoc(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %y, %z : f32
  %r = arith.addf %x, %s : f32
  return %r : f32
}

func.func @gains_a_flag(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = math.fma %x, %y, %z : f32
  %r = arith.divf %s, %y : f32
  return %r : f32
}

func.func @does_not_fuse(%x: f32, %y: f32, %z: f32) -> f32 {
  %o = arith.constant 1.0 : f32
  %p = arith.mulf %x, %y : f32
  %r = math.fma %p, %o, %z : f32
  return %r : f32
}

func.func @divides(%x: f32) -> f32 {
  %c = arith.constant 3.0 : f64
  %w = arith.extf %x : f32 to f64
  %q = arith.divf %w, %c : f64
  %r = arith.truncf %q : f64 to f32
  return %r : f32
}

func.func @arcp(%x: f32) -> f32 {
  %c = arith.constant 0.33333334 : f32
  %r = arith.mulf %x, %c : f32
  return %r : f32
}
