// Shrunk programs on which a pass of LLVM 22.1.8 crashes or hangs. How it does is not repeatable.

// -----

// arith-canonicalize
func.func @constant_comparison(%arg0: i32) -> i1 {
  %0 = arith.sitofp %arg0 : i32 to f32
  %1 = arith.constant 2.0 : f32
  %2 = arith.cmpf false, %0, %1 : f32
  return %2 : i1
}

// -----

// linalg-specialize
func.func @scalar_input(%arg0: f32, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = tensor.empty() : tensor<f32>
  %1 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%arg1, %arg0 : tensor<f32>, f32) outs(%0 : tensor<f32>) {
  ^bb0(%2: f32, %3: f32, %4: f32):
    linalg.yield %2 : f32
  } -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// linalg-specialize
func.func @index_product(%arg0: tensor<1x1xindex>, %arg1: tensor<1x1xindex>, %arg2: tensor<1x1xindex>) -> tensor<1x1xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<1x1xindex>, tensor<1x1xindex>) outs(%arg2 : tensor<1x1xindex>) {
  ^bb0(%1: index, %2: index, %3: index):
    %4 = arith.muli %1, %2 : index
    %5 = arith.addi %3, %4 : index
    linalg.yield %5 : index
  } -> tensor<1x1xindex>
  return %0 : tensor<1x1xindex>
}

// -----

// tosa-infer-shapes
func.func @unranked_pool(%arg0: tensor<*xf32>) -> tensor<?x?x?x?xf32> {
  %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<*xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}

// -----

// tosa-to-linalg
func.func @dynamic_reduced_axis(%arg0: tensor<1x1xf32>) -> tensor<?x1xf32> {
  %0 = tosa.reduce_sum %arg0 {axis = 0 : i32} : (tensor<1x1xf32>) -> tensor<?x1xf32>
  return %0 : tensor<?x1xf32>
}

// -----

// tosa-to-linalg
func.func @unranked_concat(%arg0: tensor<1xf32>) -> tensor<*xf32> {
  %0 = tosa.concat %arg0 {axis = 0 : i32} : (tensor<1xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// tosa-to-linalg
func.func @unranked_transpose(%arg0: tensor<*xf32>) -> tensor<*xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 2, 0, 1>} : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
