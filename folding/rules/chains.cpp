// Rules that merge an operator with a like one that feeds it.

#include "folding/rules/rule.h"

namespace tensorcheck {
namespace {

/// MAX_TENSOR_LIST_SIZE at the specification's level 8K.
constexpr std::size_t max_concat_operands = 64;

/// The operator that feeds the first operand, if it has the same name.
mlir::Operation* inner_of(Site& site) { return producer(site.operand(0), name_of(site.op())); }

bool transpose_chain(Site& site) {
  mlir::Operation* const inner = inner_of(site);
  const auto shape = shape_of(site.operand(0));
  if (inner == nullptr || !shape) return false;
  const auto first = permutation_of(inner, rank(*shape));
  auto perms = permutation_of(site.op(), rank(*shape));
  if (!first || !perms) return false;
  for (Int& axis : *perms) axis = (*first)[axis];
  mlir::Operation* const merged = site.copy(site.op(), inner->getOperand(0));
  site.set_list(merged, parameter::perms, *perms);
  return site.replace(merged);
}

bool transpose_to_reshape(Site& site) {
  const auto shape = shape_of(site.operand(0));
  const auto perms = shape ? permutation_of(site.op(), rank(*shape)) : std::nullopt;
  if (!perms || std::ranges::count(*shape, dynamic) > 1 || llvm::is_contained(*shape, 0)) {
    return false;
  }
  Shape sizes;
  std::vector<Int> long_axes;
  for (const Int axis : *perms) {
    sizes.push_back((*shape)[axis]);
    if (sizes.back() != 1) long_axes.push_back(axis);
  }
  if (!std::ranges::is_sorted(long_axes) || shape_of(site.result()) != sizes) return false;
  std::ranges::replace(sizes, dynamic, -1);
  const mlir::Type type = site.result().getType();
  // The releases that give a permutation as an attribute give a new shape as an operand.
  if (site.op()->getNumOperands() == 1) {
    return site.replace(
        site.create("tosa.reshape", {site.operand(0), site.create_shape(sizes)}, type));
  }
  mlir::Operation* const reshape = site.create("tosa.reshape", site.operand(0), type);
  site.set_list(reshape, {"new_shape"}, sizes);
  return site.replace(reshape);
}

bool reshape_chain(Site& site) {
  mlir::Operation* const inner = inner_of(site);
  return inner != nullptr && site.replace(site.copy(site.op(), inner->getOperand(0)));
}

bool clamp_chain(Site& site) {
  mlir::Operation* const inner = inner_of(site);
  if (inner == nullptr) return false;
  const auto first = range_of(inner);
  const auto second = range_of(site.op());
  if (!first || !second || first->low_attribute != second->low_attribute ||
      first->low > second->high || second->low > first->high) {
    return false;
  }
  // A clamp that ignores NaN turns it into its lower bound, and the merged one must agree.
  const bool second_meets_nan = is_float(*dtype_of(site.operand(0))) && !ignores_nan(inner);
  if (second_meets_nan && ignores_nan(site.op()) && first->low > second->low) return false;
  mlir::Operation* const merged = site.copy(site.op(), inner->getOperand(0));
  const auto take = [&](std::string_view name) { merged->setAttr(name, inner->getAttr(name)); };
  if (first->low > second->low) take(first->low_attribute);
  if (first->high < second->high) take(first->high_attribute);
  if (ignores_nan(inner)) take("nan_mode");
  return site.replace(merged);
}

bool concat_chain(Site& site) {
  const auto axis = integer_attribute(site.op(), "axis");
  llvm::SmallVector<mlir::Value> operands;
  bool flattened = false;
  for (const mlir::Value operand : site.op()->getOperands()) {
    mlir::Operation* const inner = producer(operand, "tosa.concat");
    if (inner != nullptr && operand.hasOneUse() && integer_attribute(inner, "axis") == axis) {
      llvm::append_range(operands, inner->getOperands());
      flattened = true;
    } else {
      operands.push_back(operand);
    }
  }
  if (!flattened || operands.size() > max_concat_operands) return false;
  mlir::Operation* const merged = site.copy(site.op(), operands[0]);
  merged->setOperands(operands);
  return site.replace(merged);
}

bool holds_every_value(DType wide, DType narrow) {
  if (is_float(narrow)) {
    return is_float(wide) && float_format(wide).precision >= float_format(narrow).precision &&
           float_format(wide).min_exponent <= float_format(narrow).min_exponent;
  }
  if (is_float(wide)) return bit_width(narrow) <= float_format(wide).precision;
  return min_integer(wide) <= min_integer(narrow) && max_integer(wide) >= max_integer(narrow);
}

bool cast_round_trip(Site& site) {
  mlir::Operation* const inner = inner_of(site);
  if (inner == nullptr) return false;
  const auto narrow = dtype_of(inner->getOperand(0));
  const auto wide = dtype_of(site.operand(0));
  return narrow && wide && holds_every_value(*wide, *narrow) && site.replace(inner->getOperand(0));
}

bool undo(Site& site) {
  mlir::Operation* const inner = inner_of(site);
  return inner != nullptr &&
         integer_attribute(inner, "axis") == integer_attribute(site.op(), "axis") &&
         site.replace(inner->getOperand(0));
}

bool negate_twice(Site& site) {
  // Narrower integers saturate: -(-(-128)) is -127 in 8 bits. These two types have no zero points.
  const auto dtype = dtype_of(site.result());
  return dtype && (is_float(*dtype) || dtype == DType::s32) && undo(site);
}

bool repeat(Site& site) { return inner_of(site) != nullptr && site.replace(site.operand(0)); }

bool select_not(Site& site) {
  mlir::Operation* const inner = producer(site.operand(0), "tosa.logical_not");
  if (inner == nullptr) return false;
  return site.replace(site.create("tosa.select",
                                  {inner->getOperand(0), site.operand(2), site.operand(1)},
                                  site.result().getType()));
}

}  // namespace

std::vector<Rule> chain_rules() {
  using enum Exactness;
  constexpr PassKind pass = PassKind::canonicalize;
  return {
      {{"transpose-chain", pass, exact, "two transposes with constant permutations are one"},
       "transpose",
       transpose_chain},
      {{"transpose-to-reshape", pass, exact,
        "a transpose that moves only axes of size 1, with at most one dynamic size, is a reshape"},
       "transpose",
       transpose_to_reshape},
      {{"reshape-chain", pass, exact, "two reshapes are the second"}, "reshape", reshape_chain},
      {{"clamp-chain", pass, exact,
        "two clamps whose ranges meet are one, if it takes NaN to the same value"},
       "clamp",
       clamp_chain},
      {{"concat-chain", pass, exact,
        "a concat takes in the concats along its axis that only it uses, up to 64 operands"},
       "concat",
       concat_chain},
      {{"cast-round-trip", pass, exact,
        "a cast to a type that holds every value, and back, is its operand"},
       "cast",
       cast_round_trip},
      {{"undo", pass, exact, "two nots, or two reverses along one axis, cancel"},
       "logical_not bitwise_not reverse",
       undo},
      {{"negate-twice", pass, exact, "two negates cancel on floats and i32, which do not saturate"},
       "negate",
       negate_twice},
      {{"repeat", pass, exact, "a second abs, ceil or floor changes nothing"},
       "abs ceil floor",
       repeat},
      {{"select-not", pass, exact, "a select on a negated condition swaps its operands"},
       "select",
       select_not},
  };
}

}  // namespace tensorcheck
