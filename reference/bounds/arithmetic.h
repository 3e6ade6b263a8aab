#pragma once

#include "reference/bounds/bound.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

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

  /// `real` after one rounding to nearest. `exact` says that f64 computed it without error, in
  /// which case a representable result stays a single number.
  Bound rounded(Bound real, bool exact = false) const;
  /// `bound` with the relative error of further roundings, for an order of evaluation that needs
  /// more of them. A definite result is left alone.
  Bound reordered(Bound bound, Int roundings) const;
  /// Allows the overflow to infinity and the flush to zero that `bound` reaches.
  Bound in_range(Bound bound) const;
  /// `value` in an integer type: it wraps or is unpredictable when it does not fit.
  Bound integer(WideInt value) const;

 private:
  DType type_;
  Numerics numerics_;
  FloatFormat format_;
  double unit_roundoff_;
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
