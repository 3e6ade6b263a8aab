// What upstream's passes rightly do to drawn programs of floats.

// RUN: split-file %s %t
// RUN: tensorcheck verify %t/source.mlir %t/rewritten.mlir --out %t --seed 0 | FileCheck %s
// CHECK: 3 passed{{.*}} 0 failed, 0 unsupported, 0 undetermined

//--- source.mlir

func.func @casts_that_cancel(%x: f32) -> f32 {
  %root = math.cbrt %x : f32
  %wide = arith.extf %root : f32 to f64
  %r = arith.truncf %wide toward_zero : f64 to f32
  return %r : f32
}

func.func @a_flag_far_from_the_sum(%x: f32, %y: f32) -> f32 {
  %sum = arith.addf %x, %y : f32
  %same = arith.bitcast %sum : f32 to f32
  %r = arith.remf %same, %sum fastmath<reassoc> : f32
  return %r : f32
}

func.func @a_body_becomes_a_plain_sum(%x: tensor<2xf32>, %start: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce ins(%x : tensor<2xf32>) outs(%start : tensor<f32>) dimensions = [0]
    (%term: f32, %total: f32) {
      %true = arith.constant true
      %chosen = arith.select %true, %term, %total : f32
      %sum = arith.addf %total, %chosen : f32
      linalg.yield %sum : f32
    }
  return %r : tensor<f32>
}

//--- rewritten.mlir

func.func @casts_that_cancel(%x: f32) -> f32 {
  %r = math.cbrt %x : f32
  return %r : f32
}

func.func @a_flag_far_from_the_sum(%x: f32, %y: f32) -> f32 {
  %sum = arith.addf %x, %y : f32
  %r = arith.remf %sum, %sum fastmath<reassoc> : f32
  return %r : f32
}

func.func @a_body_becomes_a_plain_sum(%x: tensor<2xf32>, %start: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce ins(%x : tensor<2xf32>) outs(%start : tensor<f32>) dimensions = [0]
    (%term: f32, %total: f32) {
      %sum = arith.addf %total, %term : f32
      linalg.yield %sum : f32
    }
  return %r : tensor<f32>
}
