#pragma once

#include <vector>

#include "properties/programs/operators/operator.h"
#include "properties/values/fill.h"

namespace tensorcheck::programs {

/// What the programs of a campaign may contain.
struct Palette {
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
  /// It may use what MLIR accepts beyond TOSA 1.0.
  bool extended = false;
  /// Constants are small enough for sums and products.
  bool modest = true;
};

/// Appends drawn steps to a program. It works only inside `draw::draw_case` or `draw_from`.
class Builder {
 public:
  Builder(const Palette& palette, const Style& style);

  const Palette& palette() const { return *palette_; }
  const Style& style() const { return style_; }
  Program& program() { return program_; }
  /// Copies, since a new step moves the others.
  TensorType type(Int value) const { return program_.steps[value].type; }
  /// The operation that gives `value`, if it is one of the operator `name`.
  std::optional<Step> producer(Int value, std::string_view name) const;
  /// The last operation of the operator `name`.
  std::optional<Step> latest(std::string_view name) const;

  /// The operator that will take the value being drawn, if that is known.
  std::string_view consumer() const { return consumer_; }
  /// Draws an operation on `value`. Nothing when it does not fit.
  std::optional<Int> apply(const OperatorInfo& op, Int value, std::string_view consumer = {});
  /// Any operator of the palette that takes `value`, by weight. Null if there is none.
  const OperatorInfo* operator_for(Int value, bool elementwise = false) const;
  /// Throws ShapeError.
  Int append(Step step);

  Int argument(const TensorType& type);
  Int constant(const TensorType& type, std::vector<double> values);
  /// An argument or a constant, often a splat of one of the `favourites`.
  Int leaf(const TensorType& type, const std::vector<double>& favourites = {});
  /// Mostly a constant, with elements from `low` to `high`: for an operand with a small domain.
  Int bounded_leaf(const TensorType& type, Int low, Int high);
  /// A leaf, or an earlier value of this type.
  Int operand(const TensorType& type, const std::vector<double>& favourites = {});
  /// A type that broadcasts with that of `value`, and mostly is the same.
  TensorType broadcasting(Int value) const;
  /// A second operand for an elementwise operation on `value`.
  Int partner(Int value, const std::vector<double>& favourites = {});
  /// One element for a constant.
  double element(DType type) const;
  /// A zero point for a tensor of `type`.
  Int zero_point(DType type) const;
  /// Draws nan_mode where the release has it.
  void draw_nan_mode(Step& step) const;

 private:
  double element(DType type, ValueFamily family) const;
  std::optional<Int> rearranged_partner(const TensorType& type);

  const Palette* palette_;
  Style style_;
  Program program_;
  std::string_view consumer_;
};

/// A small size, often 1.
Int draw_size();

}  // namespace tensorcheck::programs
