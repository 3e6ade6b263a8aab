// Identities that hold for real numbers, or for some types only.

#include <cmath>

#include "folding/rules/rule.h"
#include "tests/mutants/folds/folds.h"
#include "tests/mutants/folds/operands.h"

namespace tensorcheck::mutants {
namespace {

bool on_integers(Site& site) { return !is_float(type_of(site.operand(0))); }

bool skip(Site& site, std::string_view inner_name) {
  mlir::Operation* const inner = producer(site.operand(0), inner_name);
  return inner != nullptr && site.replace(inner->getOperand(0));
}

bool mul_zero(Site& site, bool faulty) {
  return (faulty || on_integers(site)) &&
         (splat_of(site.operand(0)) == 0 || splat_of(site.operand(1)) == 0) &&
         site.replace_with_splat(0);
}

bool mul_one(Site& site, bool faulty) {
  return (faulty || shift_of(site.op()) == 0) && splat_of(site.operand(1)) == 1 &&
         site.replace(site.operand(0));
}

template <int Value>
bool with_itself(Site& site, bool faulty) {
  return (faulty || on_integers(site)) && site.operand(0) == site.operand(1) &&
         site.replace_with_splat(Value);
}

bool zero_minus(Site& site, bool faulty) {
  if (splat_of(site.operand(1)) == 0) return site.replace(site.operand(0));
  return faulty && splat_of(site.operand(0)) == 0 && site.replace(site.operand(1));
}

bool add_sub(Site& site, bool faulty) {
  mlir::Operation* const add = producer(site.operand(0), "tosa.add");
  if (add == nullptr || !(faulty || on_integers(site))) return false;
  if (add->getOperand(0) == site.operand(1)) return site.replace(add->getOperand(1));
  return add->getOperand(1) == site.operand(1) && site.replace(add->getOperand(0));
}

bool not_greater(Site& site, bool faulty) {
  mlir::Operation* const test = producer(site.operand(0), "tosa.greater");
  return test != nullptr && (faulty || !is_float(type_of(test->getOperand(0)))) &&
         site.replace(site.create("tosa.greater_equal", {test->getOperand(1), test->getOperand(0)},
                                  site.result().getType()));
}

bool select_larger(Site& site, bool faulty) {
  mlir::Operation* const test = producer(site.operand(0), "tosa.greater");
  return test != nullptr && test->getOperand(0) == site.operand(1) &&
         test->getOperand(1) == site.operand(2) && (faulty || !is_float(type_of(site.result()))) &&
         site.replace(site.create("tosa.maximum", test->getOperands(), site.result().getType()));
}

bool select_not(Site& site, bool faulty) {
  mlir::Operation* const inner = producer(site.operand(0), "tosa.logical_not");
  if (inner == nullptr) return false;
  return site.replace(site.create(
      "tosa.select",
      {inner->getOperand(0), site.operand(faulty ? 1 : 2), site.operand(faulty ? 2 : 1)},
      site.result().getType()));
}

bool exp_of_log(Site& site, bool faulty) { return faulty && skip(site, "tosa.log"); }
bool log_of_exp(Site& site, bool faulty) { return faulty && skip(site, "tosa.exp"); }

bool ceil_of_floor(Site& site, bool faulty) {
  mlir::Operation* const floor = producer(site.operand(0), "tosa.floor");
  return floor != nullptr &&
         site.replace(faulty ? site.copy(site.op(), floor->getOperand(0)) : floor);
}

bool has_no_zero_points(mlir::Operation* op, unsigned first_operand) {
  return zero_point_of(op, "input_zp", first_operand) == 0 &&
         zero_point_of(op, "output_zp", first_operand + 1) == 0;
}

bool negate_twice(Site& site, bool faulty) {
  mlir::Operation* const inner = inner_of(site);
  return inner != nullptr && has_no_zero_points(inner, 1) && has_no_zero_points(site.op(), 1) &&
         (faulty || !on_integers(site)) && site.replace(inner->getOperand(0));
}

bool unit_rescale(Site& site, bool faulty) {
  mlir::Operation* const op = site.op();
  const auto multiplier = list_of(op, parameter::multiplier, 1);
  const auto shift = list_of(op, parameter::shift, 1);
  return multiplier && shift && (*multiplier)[0] == Int{1} << (*shift)[0] &&
         bool_attribute(op, "input_unsigned") == bool_attribute(op, "output_unsigned") &&
         (faulty || has_no_zero_points(op, 3)) && site.replace(site.operand(0));
}

/// Only within one kind of type, where the mistake is not plain to see.
bool cast_round_trip(Site& site, bool faulty, bool (*is_of_kind)(DType)) {
  mlir::Operation* const inner = inner_of(site);
  if (inner == nullptr) return false;
  const DType outer = type_of(site.result());
  const DType middle = type_of(site.operand(0));
  return is_of_kind(outer) && is_of_kind(middle) &&
         (faulty || bit_width(middle) > bit_width(outer)) && site.replace(inner->getOperand(0));
}

bool cast_through_float(Site& site, bool faulty) {
  mlir::Operation* const inner = inner_of(site);
  const DType outer = type_of(site.result());
  const DType middle = type_of(site.operand(0));
  return inner != nullptr && is_signed_integer(outer) && is_float(middle) &&
         bit_width(outer) <= (faulty ? bit_width(middle) : float_format(middle).precision) &&
         site.replace(inner->getOperand(0));
}

bool clamp_to_finite(Site& site, bool faulty) {
  const auto range = range_of(site.op());
  if (!range || on_integers(site) || ignores_nan(site.op())) return false;
  const double limit = faulty ? float_format(type_of(site.result())).max_finite : HUGE_VAL;
  return range->low <= -limit && range->high >= limit && site.replace(site.operand(0));
}

bool clamp_ignoring_nan(Site& site, bool faulty) {
  const auto range = range_of(site.op());
  return range && range->low == -HUGE_VAL && range->high == HUGE_VAL &&
         (faulty || !ignores_nan(site.op())) && site.replace(site.operand(0));
}

bool clamp_chain(Site& site, bool faulty) {
  mlir::Operation* const inner = inner_of(site);
  if (inner == nullptr || ignores_nan(inner) || ignores_nan(site.op())) return false;
  const auto first = range_of(inner);
  const auto second = range_of(site.op());
  if (!first || !second) return false;
  if (!faulty && (first->low > second->high || second->low > first->high)) return false;
  mlir::Operation* const merged = site.copy(site.op(), inner->getOperand(0));
  const auto take = [&](std::string_view name) {
    set_attribute(merged, name, attribute(inner, name));
  };
  if (first->low > second->low) take(first->low_attribute);
  if (first->high < second->high) take(first->high_attribute);
  return site.replace(merged);
}

}  // namespace

std::vector<Fold> algebraic_folds() {
  return {
      {"mul-zero", "mul", "x * 0 is 0 on floats", mul_zero},
      {"mul-one-shift", "mul", "x * 1 is x, whatever the shift", mul_one},
      {"sub-self", "sub", "x - x is 0 on floats", with_itself<0>},
      {"equal-self", "equal", "x == x is true on floats", with_itself<1>},
      {"zero-minus", "sub", "0 - x is x, as for a sum", zero_minus},
      {"add-sub", "add sub", "(x + y) - y is x on floats", add_sub},
      {"not-greater", "greater logical_not", "!(a > b) is b >= a on floats", not_greater},
      {"select-larger", "greater select", "a > b ? a : b is the maximum on floats", select_larger},
      {"select-not", "logical_not select", "the negation goes, but the choices stay", select_not},
      {"exp-of-log", "log exp", "exp(log(x)) is x", exp_of_log},
      {"log-of-exp", "exp log", "log(exp(x)) is x", log_of_exp},
      {"ceil-of-floor", "floor ceil", "of two roundings the outer one is kept", ceil_of_floor},
      {"negate-twice", "negate", "two negations cancel on integers that saturate", negate_twice},
      {"unit-rescale", "rescale", "a rescale by 1 goes, with its zero points", unit_rescale},
      {"cast-through-half", "cast", "a cast to a narrower float and back is dropped",
       [](Site& site, bool faulty) { return cast_round_trip(site, faulty, is_float); }},
      {"cast-through-narrow", "cast", "a cast to a narrower integer and back is dropped",
       [](Site& site, bool faulty) { return cast_round_trip(site, faulty, is_signed_integer); }},
      {"cast-through-float", "cast", "a float is taken to hold every integer of its width",
       cast_through_float},
      {"clamp-to-finite", "clamp", "a clamp to the finite floats is dropped", clamp_to_finite},
      {"clamp-ignoring-nan", "clamp", "a clamp that only replaces NaN is dropped",
       clamp_ignoring_nan},
      {"clamp-chain", "clamp", "two clamps whose ranges do not meet are merged", clamp_chain},
  };
}

}  // namespace tensorcheck::mutants
