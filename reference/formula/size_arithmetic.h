#pragma once

// Expressions over sizes, evaluated for whole ranges of them at once.

#include <span>
#include <string>
#include <vector>

#include "reference/formula/syntax.h"

namespace tensorcheck::notation {

/// The numbers that an expression may give. Truth is 1, and falsehood 0.
struct Span {
  double low = 0;
  double high = 0;

  bool single() const { return low == high; }
  bool may_hold() const { return low != 0 || high != 0; }
};

class SizeExpression {
 public:
  /// Throws Mistake for any other name, and for what is no arithmetic on sizes.
  SizeExpression(const Expression& expression, const std::vector<std::string>& names);

  /// `sizes` follows the names. For single sizes it is exact, and NaN where it divides by zero.
  Span over(std::span<const Span> sizes) const;
  bool is_condition() const;

 private:
  // clang-format off
  enum class Step {
    number, size, add, subtract, multiply, divide, floor_divide, remainder, power, bit_and, least,
    greatest, less, less_or_equal, equal, negation, both, either,
  };
  // clang-format on

  SizeExpression(Step step, std::vector<SizeExpression> operands, double number = 0);
  static SizeExpression of_operation(const Expression& expression,
                                     const std::vector<std::string>& names);
  Span combined(Span a, Span b) const;

  Step step_ = Step::number;
  std::vector<SizeExpression> operands_;
  double number_ = 0;  ///< Or the position of a size.
};

}  // namespace tensorcheck::notation
