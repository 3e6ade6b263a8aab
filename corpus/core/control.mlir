// Known answers of scf. Long loops stay loops in the graph, and short ones are unrolled.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s --implicit-check-not=warning

// CHECK-LABEL: @loops
func.func @loops() -> (index, index, index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %many = arith.constant 1000 : index
  %0 = scf.for %i = %one to %many step %three iter_args(%s = %zero) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  // CHECK-NEXT: s64 166167{{$}}
  %1 = scf.while (%x = %0) : (index) -> index {
    %more = arith.cmpi ugt, %x, %many : index
    scf.condition(%more) %x : index
  } do {
  ^bb0(%y: index):
    %z = arith.divui %y, %three : index
    scf.yield %z : index
  }
  // CHECK-NEXT: s64 683{{$}}
  %2 = scf.parallel (%i, %j) = (%zero, %one) to (%three, %three) step (%one, %one) init (%one) -> index {
    %p = arith.muli %i, %j : index
    scf.reduce(%p : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }
  }
  // CHECK-NEXT: s64 10{{$}}
  %3 = scf.index_switch %1 -> index
  case 5 { scf.yield %one : index }
  case 683 { scf.yield %three : index }
  default { scf.yield %zero : index }
  // CHECK-NEXT: s64 3{{$}}
  %4 = scf.execute_region -> index { scf.yield %many : index }
  // CHECK-NEXT: s64 1000{{$}}
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

// CHECK-LABEL: @threads
func.func @threads() -> (tensor<4xindex>) {
  %e = tensor.empty() : tensor<4xindex>
  %0 = scf.forall (%i) = (0) to (4) step (2) shared_outs(%o = %e) -> tensor<4xindex> {
    %s = tensor.splat %i : tensor<2xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [2] [1] : tensor<2xindex> into tensor<4xindex>
    }
  }
  // CHECK-NEXT: [0, 0, 2, 2]
  return %0 : tensor<4xindex>
}

// CHECK-LABEL: @trips_for_each_point
func.func @trips_for_each_point() -> (tensor<5xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %many = arith.constant 1000 : index
  %e = tensor.empty() : tensor<5xindex>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
       outs(%e : tensor<5xindex>) {
  ^bb0(%y: index):
    %n = linalg.index 0 : index
    %r = scf.for %i = %zero to %n step %one iter_args(%p = %one) -> index {
      %q = arith.muli %p, %three : index
      scf.yield %q : index
    }
    linalg.yield %r : index
  } -> tensor<5xindex>
  // CHECK-NEXT: [1, 3, 9, 27, 81]
  return %0 : tensor<5xindex>
}
