// Poison spoils what rests on it, and undefined behaviour spoils everything.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 0 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 0 | FileCheck %s --check-prefix=SOUND
// WRONG: {{^| }}0 passed{{.*}} 11 failed, 0 unsupported, 0 undetermined
// SOUND: 11 passed{{.*}} 0 failed, 0 unsupported, 0 undetermined

//--- source.mlir

func.func @flags(%x: i7, %y: i7) -> i7 {
  %r = arith.addi %x, %y overflow<nuw> : i7
  return %r : i7
}

func.func @relies_on_a_flag(%x: i8) -> i8 {
  %c = arith.constant 2 : i8
  %p = arith.muli %x, %c overflow<nsw> : i8
  %r = arith.divsi %p, %c : i8
  return %r : i8
}

func.func @select_stops_poison(%c: i1, %x: i8, %n: i8) -> i1 {
  %s = arith.shli %x, %n : i8
  %t = arith.trunci %s : i8 to i1
  %f = arith.constant false
  %r = arith.select %c, %t, %f : i1
  return %r : i1
}

func.func @hoists_a_division(%x: i32, %y: i32) -> i32 {
  %z = arith.constant 0 : i32
  %c = arith.cmpi ne, %y, %z : i32
  %r = scf.if %c -> i32 {
    %q = arith.divui %x, %y : i32
    scf.yield %q : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

func.func @relies_on_an_unused_division(%x: i32, %y: i32) -> i1 {
  %q = arith.remui %x, %y : i32
  %z = arith.constant 0 : i32
  %r = arith.cmpi ne, %y, %z : i32
  return %r : i1
}

func.func @converts(%x: f32) -> i8 {
  %w = arith.fptosi %x : f32 to i32
  %r = arith.trunci %w : i32 to i8
  return %r : i8
}

func.func @starts_from_zero(%x: tensor<40xf32>) -> tensor<f32> {
  %z = arith.constant dense<0.0> : tensor<f32>
  %r = linalg.dot ins(%x, %x : tensor<40xf32>, tensor<40xf32>) outs(%z : tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}

func.func @branches_on_poison(%x: i8, %n: i8) -> i8 {
  %s = arith.shli %x, %n : i8
  %c = arith.trunci %s : i8 to i1
  %r = arith.select %c, %x, %n : i8
  return %r : i8
}

func.func @beside_tosa(%x: tensor<2xi8>) -> tensor<3xi8> {
  %a = tosa.bitwise_not %x : (tensor<2xi8>) -> tensor<2xi8>
  %e = tensor.empty() : tensor<3xi8>
  %r = tensor.insert_slice %a into %e[0] [2] [1] : tensor<2xi8> into tensor<3xi8>
  return %r : tensor<3xi8>
}

func.func @threads_race(%x: tensor<2xi8>) -> tensor<2xi8> {
  %r = tensor.cast %x : tensor<2xi8> to tensor<2xi8>
  return %r : tensor<2xi8>
}

func.func @reads_past_the_end(%x: tensor<?xf32>, %i: index) -> f32 {
  %r = tensor.extract %x[%i] : tensor<?xf32>
  return %r : f32
}

//--- wrong.mlir

func.func @flags(%x: i7, %y: i7) -> i7 {
  %r = arith.addi %y, %x overflow<nsw> : i7
  return %r : i7
}

func.func @relies_on_a_flag(%x: i8) -> i8 {
  %c = arith.constant 1 : i8
  %r = arith.shrsi %x, %c exact : i8
  return %r : i8
}

func.func @select_stops_poison(%c: i1, %x: i8, %n: i8) -> i1 {
  %s = arith.shli %x, %n : i8
  %t = arith.trunci %s : i8 to i1
  %r = arith.andi %c, %t : i1
  return %r : i1
}

func.func @hoists_a_division(%x: i32, %y: i32) -> i32 {
  %z = arith.constant 0 : i32
  %c = arith.cmpi ne, %y, %z : i32
  %q = arith.divui %x, %y : i32
  %r = arith.select %c, %q, %x : i32
  return %r : i32
}

func.func @relies_on_an_unused_division(%x: i32, %y: i32) -> i1 {
  %q = arith.remui %y, %x : i32
  %r = arith.constant true
  return %r : i1
}

func.func @converts(%x: f32) -> i8 {
  %r = arith.fptosi %x : f32 to i8
  return %r : i8
}

func.func @starts_from_zero(%x: tensor<40xf32>) -> tensor<f32> {
  %z = tensor.empty() : tensor<f32>
  %r = linalg.dot ins(%x, %x : tensor<40xf32>, tensor<40xf32>) outs(%z : tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}

func.func @branches_on_poison(%x: i8, %n: i8) -> i8 {
  %s = arith.shli %x, %n : i8
  %c = arith.trunci %s : i8 to i1
  %r = scf.if %c -> i8 {
    scf.yield %x : i8
  } else {
    scf.yield %n : i8
  }
  return %r : i8
}

func.func @beside_tosa(%x: tensor<2xi8>) -> tensor<3xi8> {
  %a = tosa.bitwise_not %x : (tensor<2xi8>) -> tensor<2xi8>
  %e = tensor.empty() : tensor<3xi8>
  %u = tensor.empty() : tensor<2xi8>
  %r = tensor.insert_slice %u into %e[0] [2] [1] : tensor<2xi8> into tensor<3xi8>
  return %r : tensor<3xi8>
}

func.func @threads_race(%x: tensor<2xi8>) -> tensor<2xi8> {
  %r = scf.forall (%i) in (2) shared_outs(%o = %x) -> tensor<2xi8> {
    %s = tensor.extract_slice %x[%i] [1] [1] : tensor<2xi8> to tensor<1xi8>
    scf.forall.in_parallel {
    tensor.parallel_insert_slice %x into %o[0] [2] [1] : tensor<2xi8> into tensor<2xi8>
    }
  }
  return %r : tensor<2xi8>
}

func.func @reads_past_the_end(%x: tensor<?xf32>, %i: index) -> f32 {
  %s = tensor.extract_slice %x[%i] [2] [1] : tensor<?xf32> to tensor<2xf32>
  %z = arith.constant 0 : index
  %r = tensor.extract %s[%z] : tensor<2xf32>
  return %r : f32
}

//--- sound.mlir

func.func @flags(%x: i7, %y: i7) -> i7 {
  %r = arith.addi %y, %x : i7
  return %r : i7
}

func.func @relies_on_a_flag(%x: i8) -> i8 {
  %r = arith.ori %x, %x : i8
  return %r : i8
}

func.func @select_stops_poison(%c: i1, %x: i8, %n: i8) -> i1 {
  %p = ub.poison : i8
  %m = arith.select %c, %n, %p : i8
  %s = arith.shli %x, %m : i8
  %t = arith.trunci %s : i8 to i1
  %r = arith.select %c, %t, %c : i1
  return %r : i1
}

func.func @hoists_a_division(%x: i32, %y: i32) -> i32 {
  %o = arith.constant 1 : i32
  %d = arith.maxui %y, %o : i32
  %r = arith.divui %x, %d : i32
  return %r : i32
}

func.func @relies_on_an_unused_division(%x: i32, %y: i32) -> i1 {
  %r = arith.constant true
  return %r : i1
}

func.func @converts(%x: f32) -> i8 {
  %w = arith.fptosi %x : f32 to i64
  %r = arith.trunci %w : i64 to i8
  return %r : i8
}

func.func @starts_from_zero(%x: tensor<40xf32>) -> tensor<f32> {
  %z = arith.constant dense<0.0> : tensor<f32>
  %s = arith.mulf %x, %x : tensor<40xf32>
  %r = linalg.reduce { arith.addf } ins(%s : tensor<40xf32>) outs(%z : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}

func.func @branches_on_poison(%x: i8, %n: i8) -> i8 {
  %s = arith.shli %x, %n : i8
  %c = arith.trunci %s : i8 to i1
  %t = arith.constant true
  %d = arith.xori %c, %t : i1
  %r = arith.select %d, %n, %x : i8
  return %r : i8
}

func.func @beside_tosa(%x: tensor<2xi8>) -> tensor<3xi8> {
  %a = tosa.bitwise_not %x : (tensor<2xi8>) -> tensor<2xi8>
  %e = arith.constant dense<0> : tensor<3xi8>
  %r = tensor.insert_slice %a into %e[0] [2] [1] : tensor<2xi8> into tensor<3xi8>
  return %r : tensor<3xi8>
}

func.func @threads_race(%x: tensor<2xi8>) -> tensor<2xi8> {
  %r = scf.forall (%i) in (2) shared_outs(%o = %x) -> tensor<2xi8> {
    %s = tensor.extract_slice %x[%i] [1] [1] : tensor<2xi8> to tensor<1xi8>
    scf.forall.in_parallel {
    tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi8> into tensor<2xi8>
    }
  }
  return %r : tensor<2xi8>
}

func.func @reads_past_the_end(%x: tensor<?xf32>, %i: index) -> f32 {
  %s = tensor.extract_slice %x[%i] [1] [1] : tensor<?xf32> to tensor<f32>
  %r = tensor.extract %s[] : tensor<f32>
  return %r : f32
}
