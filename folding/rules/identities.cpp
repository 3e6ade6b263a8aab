// Rules that replace an operator with one of its operands, or with a constant.

#include <cmath>
#include <limits>

#include "folding/rules/rule.h"

namespace tensorcheck {
namespace {

bool holds_floats(mlir::Value value) {
  const auto dtype = dtype_of(value);
  return dtype && is_float(*dtype);
}

bool holds_integers(mlir::Value value) {
  const auto dtype = dtype_of(value);
  return dtype && !is_float(*dtype);
}

/// Whether `other` cannot stretch a dynamic dimension of `kept`, which may turn out to be 1.
/// A static dimension that stretches shows in the result's type.
bool cannot_stretch(mlir::Value kept, mlir::Value other) {
  if (kept == other) return true;
  const auto kept_shape = shape_of(kept);
  const auto other_shape = shape_of(other);
  if (!kept_shape || !other_shape || rank(*other_shape) > rank(*kept_shape)) return false;
  const Int lead = rank(*kept_shape) - rank(*other_shape);
  for (Int axis = 0; axis < rank(*other_shape); ++axis) {
    if ((*kept_shape)[lead + axis] == dynamic && (*other_shape)[axis] != 1) return false;
  }
  return true;
}

/// Replaces an operator that broadcasts its first `count` operands with one of them.
bool keep_operand(Site& site, unsigned kept, unsigned count = 2) {
  for (unsigned i = 0; i < count; ++i) {
    if (!cannot_stretch(site.operand(kept), site.operand(i))) return false;
  }
  return site.replace(site.operand(kept));
}

bool keep_input(Site& site) { return site.replace(site.operand(0)); }

bool drop_right(Site& site, Number neutral) {
  return splat_of(site.operand(1)) == neutral && keep_operand(site, 0);
}

bool drop_either(Site& site, Number neutral) {
  return drop_right(site, neutral) ||
         (splat_of(site.operand(0)) == neutral && keep_operand(site, 1));
}

bool add_zero(Site& site) { return drop_either(site, 0); }
bool sub_zero(Site& site) { return drop_right(site, 0); }
bool div_one(Site& site) { return drop_right(site, 1); }
bool div_zero(Site& site) { return splat_of(site.operand(0)) == 0 && site.replace_with_splat(0); }

bool mul_one(Site& site) {
  const auto shift = shift_of(site.op());
  return shift && (*shift == 0 || holds_integers(site.result())) &&
         drop_either(site, std::ldexp(Number{1}, static_cast<int>(*shift)));
}

bool mul_zero(Site& site) {
  return (splat_of(site.operand(0)) == 0 || splat_of(site.operand(1)) == 0) &&
         site.replace_with_splat(0);
}

bool has_same_operands(Site& site) { return site.operand(0) == site.operand(1); }
bool self_gives_self(Site& site) { return has_same_operands(site) && keep_input(site); }
bool self_gives_zero(Site& site) { return has_same_operands(site) && site.replace_with_splat(0); }
bool self_gives_true(Site& site) { return has_same_operands(site) && site.replace_with_splat(1); }

template <bool (*Apply)(Site&)>
bool on_integers(Site& site) {
  return holds_integers(site.operand(0)) && Apply(site);
}

template <bool (*Apply)(Site&)>
bool on_floats(Site& site) {
  return holds_floats(site.operand(0)) && Apply(site);
}

bool select_constant(Site& site) {
  const auto condition = splat_of(site.operand(0));
  return condition && keep_operand(site, *condition != 0 ? 1 : 2, 3);
}

bool select_same(Site& site) {
  return site.operand(1) == site.operand(2) && keep_operand(site, 1, 3);
}

bool clamp_nothing(Site& site) {
  const auto range = range_of(site.op());
  if (!range) return false;
  const DType dtype = *dtype_of(site.operand(0));
  if (is_float(dtype)) {
    constexpr Number infinity = std::numeric_limits<Number>::infinity();
    return range->low == -infinity && range->high == infinity && !ignores_nan(site.op()) &&
           keep_input(site);
  }
  return range->low <= static_cast<Number>(min_integer(dtype)) &&
         range->high >= static_cast<Number>(max_integer(dtype)) && keep_input(site);
}

bool has_unit_axis(Site& site) {
  const auto shape = shape_of(site.operand(0));
  const auto axis = integer_attribute(site.op(), "axis");
  return shape && axis && *axis >= 0 && *axis < rank(*shape) && (*shape)[*axis] == 1;
}

bool unit_axis(Site& site) { return has_unit_axis(site) && keep_input(site); }
bool argmax_unit_axis(Site& site) { return has_unit_axis(site) && site.replace_with_splat(0); }

bool is_filled(Site& site, ListParameter parameter, Int length, Int entry) {
  return list_of(site.op(), parameter, length) == std::vector<Int>(length, entry);
}

bool reshape_nothing(Site& site) {
  // The element count settles one dynamic size, but two can trade places.
  const auto shape = shape_of(site.operand(0));
  return shape && std::ranges::count(*shape, dynamic) <= 1 && !llvm::is_contained(*shape, 0) &&
         keep_input(site);
}

bool transpose_nothing(Site& site) {
  const auto shape = shape_of(site.operand(0));
  const auto perms = shape ? permutation_of(site.op(), rank(*shape)) : std::nullopt;
  return perms && std::ranges::is_sorted(*perms) && keep_input(site);
}

bool slice_all(Site& site) {
  const auto shape = shape_of(site.operand(0));
  if (!shape || !is_filled(site, parameter::start, rank(*shape), 0)) return false;
  const auto size = list_of(site.op(), parameter::size, rank(*shape));
  const auto is_whole = [](Int taken, Int all) { return taken == all || taken == -1; };
  return size && std::ranges::equal(*size, *shape, is_whole) && keep_input(site);
}

bool pad_nothing(Site& site) {
  const auto shape = shape_of(site.operand(0));
  return shape && is_filled(site, parameter::padding, 2 * rank(*shape), 0) && keep_input(site);
}

bool tile_once(Site& site) {
  const auto shape = shape_of(site.operand(0));
  return shape && is_filled(site, parameter::multiples, rank(*shape), 1) && keep_input(site);
}

bool concat_one(Site& site) { return site.op()->getNumOperands() == 1 && keep_input(site); }

bool pool_one(Site& site) {
  return is_filled(site, parameter::kernel, 2, 1) && is_filled(site, parameter::stride, 2, 1) &&
         is_filled(site, parameter::pad, 4, 0) && keep_input(site);
}

bool resize_nothing(Site& site) {
  // Bilinear resizing multiplies the neighbours by 0, so that an infinity among them spreads NaN.
  const auto scale = list_of(site.op(), parameter::scale, 4);
  return word_attribute(site.op(), "mode") == "NEAREST_NEIGHBOR" && scale &&
         (*scale)[0] == (*scale)[1] && (*scale)[2] == (*scale)[3] &&
         is_filled(site, parameter::offset, 2, 0) && is_filled(site, parameter::border, 2, 0) &&
         keep_input(site);
}

}  // namespace

std::vector<Rule> identity_rules() {
  using enum Exactness;
  constexpr PassKind pass = PassKind::canonicalize;
  return {
      {{"add-zero", pass, exact, "x + 0 and 0 + x are x, unless the zero may broadcast x"},
       "add",
       add_zero},
      {{"sub-zero", pass, exact, "x - 0 is x, unless the zero may broadcast x"}, "sub", sub_zero},
      {{"mul-one", pass, exact, "x * 2^shift is x, unless the product is wider or may broadcast x"},
       "mul",
       mul_one},
      {{"mul-zero", pass, exact, "x * 0 is 0 on integers"}, "mul", on_integers<mul_zero>},
      {{"mul-zero-float", pass, finite, "x * 0 is 0 on floats"}, "mul", on_floats<mul_zero>},
      {{"div-one", pass, exact, "x / 1 is x, unless the one may broadcast x"},
       "div int_div intdiv",
       div_one},
      {{"div-zero", pass, exact, "0 / x is 0 (0 / 0 is unpredictable)"},
       "div int_div intdiv",
       div_zero},
      {{"sub-self", pass, exact, "x - x and x xor x are 0 on integers"},
       "sub bitwise_xor logical_xor",
       on_integers<self_gives_zero>},
      {{"sub-self-float", pass, finite, "x - x is 0 on floats"}, "sub", on_floats<self_gives_zero>},
      {{"equal-self", pass, exact, "x == x and x >= x are true on integers"},
       "equal greater_equal",
       on_integers<self_gives_true>},
      {{"equal-self-float", pass, finite, "x == x and x >= x are true on floats"},
       "equal greater_equal",
       on_floats<self_gives_true>},
      {{"greater-self", pass, exact, "x > x is false"}, "greater", self_gives_zero},
      {{"combine-self", pass, exact, "the maximum, minimum, and, and or of x with x are x"},
       "maximum minimum bitwise_and bitwise_or logical_and logical_or",
       self_gives_self},
      {{"select-constant", pass, exact,
        "a select on a splat is the chosen operand, unless the others may broadcast it"},
       "select",
       select_constant},
      {{"select-same", pass, exact,
        "a select between x and x is x, unless the condition may broadcast x"},
       "select",
       select_same},
      {{"same-type", pass, exact, "an identity, or a cast to the same type, is its operand"},
       "identity cast",
       keep_input},
      {{"clamp-nothing", pass, exact,
        "a clamp to the type's whole range, infinities included, is its operand, unless it "
        "replaces NaN"},
       "clamp",
       clamp_nothing},
      {{"unit-axis", pass, exact, "a reduction or reverse along an axis of size 1 is its operand"},
       "reduce_all reduce_any reduce_max reduce_min reduce_prod reduce_product reduce_sum reverse",
       unit_axis},
      {{"argmax-unit-axis", pass, exact, "an argmax along an axis of size 1 is 0"},
       "argmax",
       argmax_unit_axis},
      {{"reshape-nothing", pass, exact,
        "a reshape to the same type, with at most one dynamic size, is its operand"},
       "reshape",
       reshape_nothing},
      {{"transpose-nothing", pass, exact, "a transpose that keeps the order is its operand"},
       "transpose",
       transpose_nothing},
      {{"slice-all", pass, exact, "a slice from 0 to the end of every axis is its operand"},
       "slice",
       slice_all},
      {{"pad-nothing", pass, exact, "a pad by 0 is its operand"}, "pad", pad_nothing},
      {{"tile-once", pass, exact, "a tile by 1 is its operand"}, "tile", tile_once},
      {{"concat-one", pass, exact, "a concat of one operand is that operand"},
       "concat",
       concat_one},
      {{"pool-one", pass, exact,
        "a max pool with kernel 1, stride 1 and no padding is its operand"},
       "max_pool2d",
       pool_one},
      {{"resize-nothing", pass, exact,
        "a nearest-neighbour resize by 1, without offset or border, is its operand"},
       "resize",
       resize_nothing},
  };
}

}  // namespace tensorcheck
