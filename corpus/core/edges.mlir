// Faults that need one size, or every argument at an edge of its type.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 0 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 0 | FileCheck %s --check-prefix=SOUND
// WRONG: {{^| }}0 passed{{.*}} 10 failed, 0 unsupported, 0 undetermined
// SOUND: 10 passed{{.*}} 0 failed, 0 unsupported, 0 undetermined

//--- source.mlir

func.func @is_empty(%x: tensor<?xi32>, %k: i32) -> i32 {
  %z = arith.constant 0 : index
  %o = arith.constant 1 : index
  %n = tensor.dim %x, %z : tensor<?xi32>
  %r = scf.for %i = %z to %n step %o iter_args(%s = %k) -> i32 {
    %e = tensor.extract %x[%i] : tensor<?xi32>
    %t = arith.addi %s, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}

func.func @one_size(%x: tensor<?xi32>, %k: i32) -> i32 {
  %z = arith.constant 0 : index
  %o = arith.constant 1 : index
  %n = tensor.dim %x, %z : tensor<?xi32>
  %r = scf.for %i = %z to %n step %o iter_args(%s = %k) -> i32 {
    %e = tensor.extract %x[%i] : tensor<?xi32>
    %t = arith.addi %s, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}

func.func @all_least(%x: tensor<32xi16>, %y: tensor<i16>) -> tensor<i16> {
  %r = linalg.reduce { arith.maxsi } ins(%x : tensor<32xi16>) outs(%y : tensor<i16>) dimensions = [0]
  return %r : tensor<i16>
}

func.func @just_below_a_half(%x: f32) -> f32 {
  %a = math.absf %x : f32
  %r = math.round %a : f32
  return %r : f32
}

func.func @loses_a_nan(%x: f32) -> bf16 {
  %r = arith.truncf %x toward_zero : f32 to bf16
  return %r : bf16
}

func.func @negative_nan(%x: f32) -> i1 {
  %r = math.isnan %x : f32
  return %r : i1
}

func.func @high_indices(%x: tensor<500xf32>, %at: tensor<4x1xi32>) -> tensor<4xf32> {
  %r = tensor.gather %x[%at] gather_dims([0]) : (tensor<500xf32>, tensor<4x1xi32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @least_size(%x: tensor<4xf32>, %n: index) -> f32 {
  %z = arith.constant 0 : index
  %t = arith.constant 3 : index
  %l = arith.maxsi %n, %z : index
  %i = arith.minsi %l, %t : index
  %r = tensor.extract %x[%i] : tensor<4xf32>
  return %r : f32
}

func.func @eight_bits(%x: f8E4M3FN, %y: f8E4M3FN) -> f8E4M3FN {
  %r = arith.mulf %x, %y : f8E4M3FN
  return %r : f8E4M3FN
}

func.func @composes_maps(%a: index, %b: index) -> index {
  %s = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%a, %b)
  %r = affine.apply affine_map<(d0) -> (d0 * 4)>(%s)
  return %r : index
}

//--- wrong.mlir

func.func @is_empty(%x: tensor<?xi32>, %k: i32) -> i32 {
  %z = arith.constant 0 : index
  %o = arith.constant 1 : index
  %n = tensor.dim %x, %z : tensor<?xi32>
  %m = arith.maxui %n, %o : index
  %r = scf.for %i = %z to %m step %o iter_args(%s = %k) -> i32 {
    %e = tensor.extract %x[%i] : tensor<?xi32>
    %t = arith.addi %s, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}

func.func @one_size(%x: tensor<?xi32>, %k: i32) -> i32 {
  %z = arith.constant 0 : index
  %o = arith.constant 1 : index
  %n = tensor.dim %x, %z : tensor<?xi32>
  %c = arith.constant 77 : index
  %b = arith.cmpi eq, %n, %c : index
  %m = arith.select %b, %o, %n : index
  %r = scf.for %i = %z to %m step %o iter_args(%s = %k) -> i32 {
    %e = tensor.extract %x[%i] : tensor<?xi32>
    %t = arith.addi %s, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}

func.func @all_least(%x: tensor<32xi16>, %y: tensor<i16>) -> tensor<i16> {
  %c = arith.constant dense<-32767> : tensor<i16>
  %m = linalg.reduce { arith.maxsi } ins(%x : tensor<32xi16>) outs(%c : tensor<i16>) dimensions = [0]
  %r = arith.maxsi %m, %y : tensor<i16>
  return %r : tensor<i16>
}

func.func @just_below_a_half(%x: f32) -> f32 {
  %a = math.absf %x : f32
  %h = arith.constant 0.5 : f32
  %s = arith.addf %a, %h : f32
  %f = math.floor %s : f32
  %w = math.floor %a : f32
  %b = arith.cmpf oeq, %w, %a : f32
  %r = arith.select %b, %a, %f : f32
  return %r : f32
}

func.func @loses_a_nan(%x: f32) -> bf16 {
  %h = arith.constant 16 : i32
  %i = arith.bitcast %x : f32 to i32
  %u = arith.shrui %i, %h : i32
  %t = arith.trunci %u : i32 to i16
  %r = arith.bitcast %t : i16 to bf16
  return %r : bf16
}

func.func @negative_nan(%x: f32) -> i1 {
  %i = arith.bitcast %x : f32 to i32
  %c = arith.constant 0x7F800000 : i32
  %r = arith.cmpi sgt, %i, %c : i32
  return %r : i1
}

func.func @high_indices(%x: tensor<500xf32>, %at: tensor<4x1xi32>) -> tensor<4xf32> {
  %m = arith.constant dense<255> : tensor<4x1xi32>
  %i = arith.andi %at, %m : tensor<4x1xi32>
  %r = tensor.gather %x[%i] gather_dims([0]) : (tensor<500xf32>, tensor<4x1xi32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @least_size(%x: tensor<4xf32>, %n: index) -> f32 {
  %z = arith.constant 0 : index
  %t = arith.constant 3 : index
  %m = arith.subi %z, %n : index
  %c = arith.cmpi slt, %m, %z : index
  %w = arith.index_cast %n : index to i32
  %v = arith.index_cast %w : i32 to index
  %l = arith.select %c, %v, %z : index
  %i = arith.minsi %l, %t : index
  %r = tensor.extract %x[%i] : tensor<4xf32>
  return %r : f32
}

func.func @eight_bits(%x: f8E4M3FN, %y: f8E4M3FN) -> f8E4M3FN {
  %a = arith.extf %x : f8E4M3FN to f32
  %b = arith.extf %y : f8E4M3FN to f32
  %p = arith.mulf %a, %b : f32
  %m = arith.constant 448.0 : f32
  %c = arith.minimumf %p, %m : f32
  %r = arith.truncf %c : f32 to f8E4M3FN
  return %r : f8E4M3FN
}

func.func @composes_maps(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<(d0, d1) -> (d0 * 4 - d1)>(%a, %b)
  return %r : index
}

//--- sound.mlir

func.func @is_empty(%x: tensor<?xi32>, %k: i32) -> i32 {
  %z = arith.constant 0 : index
  %o = arith.constant 1 : index
  %n = tensor.dim %x, %z : tensor<?xi32>
  %m = arith.maxsi %n, %z : index
  %r = scf.for %i = %z to %m step %o iter_args(%s = %k) -> i32 {
    %e = tensor.extract %x[%i] : tensor<?xi32>
    %t = arith.addi %s, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}

func.func @one_size(%x: tensor<?xi32>, %k: i32) -> i32 {
  %z = arith.constant 0 : index
  %o = arith.constant 1 : index
  %n = tensor.dim %x, %z : tensor<?xi32>
  %c = arith.constant 77 : index
  %b = arith.cmpi eq, %n, %c : index
  %m = arith.select %b, %c, %n : index
  %r = scf.for %i = %z to %m step %o iter_args(%s = %k) -> i32 {
    %e = tensor.extract %x[%i] : tensor<?xi32>
    %t = arith.addi %s, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}

func.func @all_least(%x: tensor<32xi16>, %y: tensor<i16>) -> tensor<i16> {
  %c = arith.constant dense<-32768> : tensor<i16>
  %m = linalg.reduce { arith.maxsi } ins(%x : tensor<32xi16>) outs(%c : tensor<i16>) dimensions = [0]
  %r = arith.maxsi %m, %y : tensor<i16>
  return %r : tensor<i16>
}

func.func @just_below_a_half(%x: f32) -> f32 {
  %a = math.absf %x : f32
  %h = arith.constant 0.49999997 : f32
  %s = arith.addf %a, %h : f32
  %r = math.floor %s : f32
  return %r : f32
}

func.func @loses_a_nan(%x: f32) -> bf16 {
  %h = arith.constant 16 : i32
  %i = arith.bitcast %x : f32 to i32
  %u = arith.shrui %i, %h : i32
  %t = arith.trunci %u : i32 to i16
  %f = arith.bitcast %t : i16 to bf16
  %n = math.isnan %x : f32
  %q = arith.constant 0x7FC0 : bf16
  %r = arith.select %n, %q, %f : bf16
  return %r : bf16
}

func.func @negative_nan(%x: f32) -> i1 {
  %r = arith.cmpf une, %x, %x : f32
  return %r : i1
}

func.func @high_indices(%x: tensor<500xf32>, %at: tensor<4x1xi32>) -> tensor<4xf32> {
  %m = arith.constant dense<511> : tensor<4x1xi32>
  %i = arith.andi %at, %m : tensor<4x1xi32>
  %r = tensor.gather %x[%i] gather_dims([0]) : (tensor<500xf32>, tensor<4x1xi32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @least_size(%x: tensor<4xf32>, %n: index) -> f32 {
  %z = arith.constant 0 : index
  %t = arith.constant 3 : index
  %c = arith.cmpi sgt, %n, %z : index
  %l = arith.select %c, %n, %z : index
  %i = arith.minsi %l, %t : index
  %r = tensor.extract %x[%i] : tensor<4xf32>
  return %r : f32
}

func.func @eight_bits(%x: f8E4M3FN, %y: f8E4M3FN) -> f8E4M3FN {
  %a = arith.extf %x : f8E4M3FN to f32
  %b = arith.extf %y : f8E4M3FN to f32
  %p = arith.mulf %a, %b : f32
  %r = arith.truncf %p : f32 to f8E4M3FN
  return %r : f8E4M3FN
}

func.func @composes_maps(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<(d0, d1) -> (d0 * 4 - d1 * 4)>(%a, %b)
  return %r : index
}
