#pragma once

#include <vector>

#include "properties/programs/dialect.h"
#include "properties/values/fill.h"

namespace tensorcheck::programs {

/// What the programs of a campaign may contain.
struct Palette {
  const DrawnDialect* dialect = nullptr;
  int release = newest_release;
  Operators operators;
  std::vector<DType> dtypes;
  std::vector<ValueFamily> families;
  bool finite = false;

  bool has(const OperatorInfo& op) const;
  bool has(DType type) const;
};

/// What is decided once for a whole program, since a folder needs all operands to suit it.
struct Style {
  Int constant_percent = 0;  ///< Of the leaves.
  Int splat_percent = 0;     ///< Of the constants.
  /// It may use what MLIR accepts beyond the specification.
  bool extended = false;
  /// Constants are small enough for sums and products.
  bool modest = true;
};

/// Appends drawn steps to a program. It works only inside `draw::draw_case` or `draw_from`.
class Builder {
 public:
  Builder(const Palette& palette, const Style& style);
  /// For a region whose first values are arguments of these types. Where a function would get
  /// another argument, it takes one of those or a constant.
  Builder region(const std::vector<Type>& arguments, const Style& style) const;
  /// The region, without what these results do not need.
  Program yielding(List results);

  const Palette& palette() const { return *palette_; }
  const Style& style() const { return style_; }
  Program& program() { return program_; }
  /// Copies, since a new step moves the others.
  Type type(Int value) const { return program_.steps[value].type; }
  /// The operation that gives `value`, if it is one of the operator `name`.
  std::optional<Step> producer(Int value, std::string_view name) const;
  /// The last operation of the operator `name`.
  std::optional<Step> latest(std::string_view name) const;

  /// The operator that will take the value being drawn, if that is known.
  std::string_view consumer() const { return consumer_; }
  /// Draws an operation on `value`, and gives any of its results. Nothing when it does not fit.
  std::optional<Int> apply(const OperatorInfo& op, Int value, std::string_view consumer = {});
  /// Any operator of the palette that takes `value`, by weight. Null if there is none.
  const OperatorInfo* operator_for(Int value, bool elementwise = false) const;
  /// The further results of an operation become the values after the one that this gives. Throws
  /// ShapeError.
  Int append(Step step);
  /// The same for an operation of the operator `name`, with the rest taken from `step`.
  Int append(std::string_view name, List operands, Step step = {});

  Int argument(const Type& type);
  Int constant(const Type& type, Numbers values);
  /// An argument or a constant, often a splat of one of the `favourites`.
  Int leaf(const Type& type, const Numbers& favourites = {});
  /// Mostly a constant, with elements from `low` to `high`: for an operand with a small domain.
  Int bounded_leaf(const Type& type, Int low, Int high);
  /// A leaf, or an earlier value of this type.
  Int operand(const Type& type, const Numbers& favourites = {});
  /// One element for a constant.
  Number element(const Type& type) const;
  /// Whether to break a precondition of a pass here. A program breaks one at most.
  bool misses(Int chance = 12);

 private:
  Number element(const Type& type, ValueFamily family) const;
  List values_of(const Type& type) const;

  const Palette* palette_;
  Style style_;
  Program program_;
  std::string_view consumer_;
  bool has_missed_ = false;
};

/// A small size, often 1.
Int draw_size();
/// Of up to 30 elements, and seldom up to 400.
Shape draw_shape(Int least_rank, Int most_rank);

}  // namespace tensorcheck::programs
