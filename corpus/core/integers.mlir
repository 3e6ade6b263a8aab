// Known answers of the integer operators. In 5 bits, -7 is also 25.

// RUN: tensorcheck run %s 2>&1 | FileCheck %s --implicit-check-not=warning

// CHECK-LABEL: @sums_and_bits
func.func @sums_and_bits() -> (i5, i5, i5, i5, i5, i5, i5, i5, i5) {
  %a = arith.constant -7 : i5
  %b = arith.constant 2 : i5
  %0 = arith.addi %a, %b : i5
  // CHECK-NEXT: s8 -5{{$}}
  %1 = arith.subi %a, %b : i5
  // CHECK-NEXT: s8 -9{{$}}
  %2 = arith.muli %a, %b : i5
  // CHECK-NEXT: s8 -14{{$}}
  %3 = arith.andi %a, %b : i5
  // CHECK-NEXT: s8 0{{$}}
  %4 = arith.ori %a, %b : i5
  // CHECK-NEXT: s8 -5{{$}}
  %5 = arith.xori %a, %b : i5
  // CHECK-NEXT: s8 -5{{$}}
  %6 = arith.shli %a, %b : i5
  // CHECK-NEXT: s8 4{{$}}
  %7 = arith.shrsi %a, %b : i5
  // CHECK-NEXT: s8 -2{{$}}
  %8 = arith.shrui %a, %b : i5
  // CHECK-NEXT: s8 6{{$}}
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : i5, i5, i5, i5, i5, i5, i5, i5, i5
}

// CHECK-LABEL: @quotients
func.func @quotients() -> (i5, i5, i5, i5, i5, i5, i5) {
  %a = arith.constant -7 : i5
  %b = arith.constant 2 : i5
  %0 = arith.divsi %a, %b : i5
  // CHECK-NEXT: s8 -3{{$}}
  %1 = arith.divui %a, %b : i5
  // CHECK-NEXT: s8 12{{$}}
  %2 = arith.ceildivsi %a, %b : i5
  // CHECK-NEXT: s8 -3{{$}}
  %3 = arith.ceildivui %a, %b : i5
  // CHECK-NEXT: s8 13{{$}}
  %4 = arith.floordivsi %a, %b : i5
  // CHECK-NEXT: s8 -4{{$}}
  %5 = arith.remsi %a, %b : i5
  // CHECK-NEXT: s8 -1{{$}}
  %6 = arith.remui %a, %b : i5
  // CHECK-NEXT: s8 1{{$}}
  return %0, %1, %2, %3, %4, %5, %6 : i5, i5, i5, i5, i5, i5, i5
}

// CHECK-LABEL: @orders
func.func @orders() -> (i5, i5, i5, i5, i1, i1, i1, i1) {
  %a = arith.constant -7 : i5
  %b = arith.constant 2 : i5
  %0 = arith.maxsi %a, %b : i5
  // CHECK-NEXT: s8 2{{$}}
  %1 = arith.maxui %a, %b : i5
  // CHECK-NEXT: s8 -7{{$}}
  %2 = arith.minsi %a, %b : i5
  // CHECK-NEXT: s8 -7{{$}}
  %3 = arith.minui %a, %b : i5
  // CHECK-NEXT: s8 2{{$}}
  %4 = arith.cmpi sgt, %a, %b : i5
  // CHECK-NEXT: bool 0{{$}}
  %5 = arith.cmpi uge, %a, %b : i5
  // CHECK-NEXT: bool 1{{$}}
  %6 = arith.cmpi sle, %a, %b : i5
  // CHECK-NEXT: bool 1{{$}}
  %7 = arith.cmpi ult, %a, %b : i5
  // CHECK-NEXT: bool 0{{$}}
  return %0, %1, %2, %3, %4, %5, %6, %7 : i5, i5, i5, i5, i1, i1, i1, i1
}

// CHECK-LABEL: @two_results
func.func @two_results() -> (i5, i1, i5, i5, i5, i5) {
  %a = arith.constant -7 : i5
  %b = arith.constant 2 : i5
  %0:2 = arith.addui_extended %a, %a : i5, i1
  // CHECK-NEXT: s8 -14{{$}}
  // CHECK-NEXT: bool 1{{$}}
  %1:2 = arith.mulsi_extended %a, %a : i5
  // CHECK-NEXT: s8 -15{{$}}
  // CHECK-NEXT: s8 1{{$}}
  %2:2 = arith.mului_extended %a, %a : i5
  // CHECK-NEXT: s8 -15{{$}}
  // CHECK-NEXT: s8 -13{{$}}
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1 : i5, i1, i5, i5, i5, i5
}

// CHECK-LABEL: @counts
func.func @counts() -> (i5, i5, i5, i5, i5) {
  %a = arith.constant -7 : i5
  %b = arith.constant 2 : i5
  %0 = math.absi %a : i5
  // CHECK-NEXT: s8 7{{$}}
  %1 = math.ctpop %a : i5
  // CHECK-NEXT: s8 3{{$}}
  %2 = math.ctlz %b : i5
  // CHECK-NEXT: s8 3{{$}}
  %3 = math.cttz %b : i5
  // CHECK-NEXT: s8 1{{$}}
  %4 = math.ipowi %a, %b : i5
  // CHECK-NEXT: s8 -15{{$}}
  return %0, %1, %2, %3, %4 : i5, i5, i5, i5, i5
}

// CHECK-LABEL: @widths
func.func @widths() -> (i33, i8, i3, i8, index, index, i5) {
  %a = arith.constant -7 : i5
  %b = arith.constant 2 : i5
  %t = arith.constant true
  %0 = arith.extsi %a : i5 to i33
  // CHECK-NEXT: s64 -7{{$}}
  %1 = arith.extui %a : i5 to i8
  // CHECK-NEXT: s8 25{{$}}
  %2 = arith.trunci %a : i5 to i3
  // CHECK-NEXT: s8 1{{$}}
  %3 = arith.extsi %t : i1 to i8
  // CHECK-NEXT: s8 -1{{$}}
  %4 = arith.index_cast %a : i5 to index
  // CHECK-NEXT: s64 -7{{$}}
  %5 = arith.index_castui %a : i5 to index
  // CHECK-NEXT: s64 25{{$}}
  %6 = arith.select %t, %b, %a : i5
  // CHECK-NEXT: s8 2{{$}}
  return %0, %1, %2, %3, %4, %5, %6 : i33, i8, i3, i8, index, index, i5
}

// CHECK-LABEL: @same_bits
func.func @same_bits() -> (tensor<2xui16>, tensor<2xui16>, vector<2xi32>) {
  %a = arith.constant dense<[-1, 16256]> : tensor<2xi16>
  %f = arith.constant dense<[1.0, -0.0]> : vector<2xf32>
  %0 = tensor.bitcast %a : tensor<2xi16> to tensor<2xui16>
  // CHECK-NEXT: [65535, 16256]
  %1 = builtin.unrealized_conversion_cast %a : tensor<2xi16> to tensor<2xui16>
  // CHECK-NEXT: [65535, 16256]
  %2 = arith.bitcast %f : vector<2xf32> to vector<2xi32>
  // CHECK-NEXT: [1065353216, -2147483648]
  return %0, %1, %2 : tensor<2xui16>, tensor<2xui16>, vector<2xi32>
}

// CHECK-LABEL: @indices
func.func @indices() -> (index, index, index, index, index, index, index, index, index, index, index, index, index) {
  %a = index.constant -7
  %b = index.constant 2
  %0 = index.add %a, %b
  // CHECK-NEXT: s64 -5{{$}}
  %1 = index.sub %a, %b
  // CHECK-NEXT: s64 -9{{$}}
  %2 = index.mul %a, %b
  // CHECK-NEXT: s64 -14{{$}}
  %3 = index.and %a, %b
  // CHECK-NEXT: s64 0{{$}}
  %4 = index.or %a, %b
  // CHECK-NEXT: s64 -5{{$}}
  %5 = index.xor %a, %b
  // CHECK-NEXT: s64 -5{{$}}
  %6 = index.shl %a, %b
  // CHECK-NEXT: s64 -28{{$}}
  %7 = index.shrs %a, %b
  // CHECK-NEXT: s64 -2{{$}}
  %8 = index.shru %a, %b
  // CHECK-NEXT: s64 4611686018427387902{{$}}
  %9 = index.maxs %a, %b
  // CHECK-NEXT: s64 2{{$}}
  %10 = index.maxu %a, %b
  // CHECK-NEXT: s64 -7{{$}}
  %11 = index.mins %a, %b
  // CHECK-NEXT: s64 -7{{$}}
  %12 = index.minu %a, %b
  // CHECK-NEXT: s64 2{{$}}
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12 : index, index, index, index, index, index, index, index, index, index, index, index, index
}

// CHECK-LABEL: @index_quotients
func.func @index_quotients() -> (index, index, index, index, index, index, index) {
  %a = index.constant -7
  %b = index.constant 2
  %0 = index.divs %a, %b
  // CHECK-NEXT: s64 -3{{$}}
  %1 = index.divu %a, %b
  // CHECK-NEXT: s64 9223372036854775804{{$}}
  %2 = index.ceildivs %a, %b
  // CHECK-NEXT: s64 -3{{$}}
  %3 = index.ceildivu %a, %b
  // CHECK-NEXT: s64 9223372036854775805{{$}}
  %4 = index.floordivs %a, %b
  // CHECK-NEXT: s64 -4{{$}}
  %5 = index.rems %a, %b
  // CHECK-NEXT: s64 -1{{$}}
  %6 = index.remu %a, %b
  // CHECK-NEXT: s64 1{{$}}
  return %0, %1, %2, %3, %4, %5, %6 : index, index, index, index, index, index, index
}

// CHECK-LABEL: @index_types
func.func @index_types() -> (index, index, index, i1, i1) {
  %a = index.constant -7
  %b = arith.constant -1 : i8
  %0 = index.sizeof
  // CHECK-NEXT: s64 64{{$}}
  %1 = index.casts %b : i8 to index
  // CHECK-NEXT: s64 -1{{$}}
  %2 = index.castu %b : i8 to index
  // CHECK-NEXT: s64 255{{$}}
  %3 = index.cmp ugt(%a, %0)
  // CHECK-NEXT: bool 1{{$}}
  %4 = index.cmp sge(%a, %0)
  // CHECK-NEXT: bool 0{{$}}
  return %0, %1, %2, %3, %4 : index, index, index, i1, i1
}

// CHECK-LABEL: @affine
func.func @affine() -> (index, index, index, index, index, index, index) {
  %a = index.constant -7
  %b = index.constant 23
  %0 = affine.apply affine_map<(d)[s] -> (d floordiv 2 + (d mod 4) * 100 + (s ceildiv 4) * 1000)>(%a)[%b]
  // CHECK-NEXT: s64 6096{{$}}
  %1 = affine.min affine_map<(d) -> (d, 3)>(%a)
  // CHECK-NEXT: s64 -7{{$}}
  %2 = affine.max affine_map<(d) -> (d, 3)>(%a)
  // CHECK-NEXT: s64 3{{$}}
  %3:3 = affine.delinearize_index %b into (3, 2, 5) : index, index, index
  // CHECK-NEXT: s64 2{{$}}
  // CHECK-NEXT: s64 0{{$}}
  // CHECK-NEXT: s64 3{{$}}
  %4 = affine.linearize_index disjoint [%3#2, %3#0] by (4, 3) : index
  // CHECK-NEXT: s64 11{{$}}
  return %0, %1, %2, %3#0, %3#1, %3#2, %4 : index, index, index, index, index, index, index
}

// 3 * 2^30 / 2^33 is 3/8, which rounding twice takes past a half.
// CHECK-LABEL: @scales
func.func @scales() -> (i32, i32) {
  %x = arith.constant 3 : i32
  %m = arith.constant 1073741824 : i32
  %s = arith.constant 33 : i8
  %0 = tosa.apply_scale %x, %m, %s {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
  // CHECK-NEXT: s32 0{{$}}
  %1 = tosa.apply_scale %x, %m, %s {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  // CHECK-NEXT: s32 1{{$}}
  return %0, %1 : i32, i32
}
