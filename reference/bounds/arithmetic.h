#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "reference/bounds/bound.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

/// With unit roundoffs that add up to more, a bound would hardly tell a result from zero.
inline constexpr double most_telling_roundoff = 0.5;

/// The largest power of two that is not above the magnitude of a normal `number`.
inline double binade(double number) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) &
                               std::bit_cast<std::uint64_t>(infinity));
}

/// The relative error of roundings whose unit roundoffs add up to `roundoff`.
double compounded(double roundoff);

/// The type that an operator computes in, and the promises that hold there.
class Arithmetic {
 public:
  Arithmetic(DType type, const Numerics& numerics);

  DType type() const { return type_; }
  const Numerics& numerics() const { return numerics_; }
  bool is_integer() const { return !is_float(type_); }
  /// That of f64 for an integer type.
  const FloatFormat& format() const { return format_; }

  /// u, the relative error of one rounding. In f64 the reference rounds as coarsely as the code
  /// under test, so there each rounding counts twice.
  double unit_roundoff() const { return unit_roundoff_; }
  /// (1 + u)^n - 1: the relative error of n roundings (Higham, Accuracy and Stability of Numerical
  /// Algorithms, lemma 3.1, in the form that holds for every n).
  double gamma(Int roundings) const;

  /// The narrower types that are declared for sums, and for values between steps.
  std::optional<DType> accumulator() const { return if_narrower(numerics_.accumulates); }
  std::optional<DType> intermediate() const { return if_narrower(numerics_.intermediates); }
  /// The relative error of a conversion to the float `type`.
  double roundoff_to(DType type) const;
  /// `bound`, or what a kernel may make of it that holds it in `type`, at this scale or another.
  Bound narrowed(const Bound& bound, DType type) const;
  Bound between_steps(const Bound& bound) const {
    return intermediate() ? narrowed(bound, *intermediate()) : bound;
  }
  /// For an operator of several steps: each result that it rounds is one `between_steps`.
  Arithmetic in_steps() const;
  bool is_in_steps() const { return in_steps_; }
  /// The result of one of those.
  Bound after_step(const Bound& bound) const { return in_steps_ ? between_steps(bound) : bound; }

  /// `real` after one rounding to nearest. `exact` says that f64 computed it without error, in
  /// which case a representable result stays a single number.
  Bound rounded(const Bound& real, bool exact = false) const {
    return after_step(rounded_once(real, exact));
  }
  /// `bound` with the relative error of further roundings, for an order of evaluation that needs
  /// more of them. A definite result is left alone.
  Bound reordered(Bound bound, Int roundings) const;
  /// Allows the overflow to infinity and the flush to zero that `bound` reaches.
  Bound in_range(Bound bound) const;
  /// `value` in an integer type: it wraps or is unpredictable when it does not fit.
  Bound integer(WideInt value) const;

 private:
  std::optional<DType> if_narrower(DType type) const {
    return !is_integer() && bit_width(type) < bit_width(type_) ? std::optional(type) : std::nullopt;
  }
  Bound rounded_once(Bound real, bool exact) const;

  DType type_;
  Numerics numerics_;
  FloatFormat format_;
  double unit_roundoff_;
  bool in_steps_ = false;
};

/// An operand of type `type` as an operator may see it, given the promises about subnormal and
/// non-finite values.
Bound admitted(Bound operand, DType type, const Numerics& numerics);

/// `bound` narrowed to the least and the greatest value of the float `type` that it allows.
Bound representable(Bound bound, DType type);

/// A cast. Floats saturate in integer types, where NaN is unpredictable; integers keep their low
/// bits; bool is "not zero". f4_e2m1 saturates too, and NaN is unpredictable there.
Bound converted(const Bound& bound, DType from, DType to, const Numerics& numerics);
BoundTensor converted(BoundTensor tensor, DType to, const Numerics& numerics);

}  // namespace tensorcheck
