#pragma once

#include "reference/bounds/arithmetic.h"
#include "reference/operators/elementwise.h"

namespace tensorcheck {

/// A floating-point value inside a formula. Each operation widens the bound by its own rounding,
/// so writing a formula down derives its error bound.
class Real {
 public:
  Real(const Bound& bound, const Arithmetic& arithmetic)
      : bound_(bound), arithmetic_(&arithmetic) {}

  const Bound& bound() const { return bound_; }
  const Arithmetic& arithmetic() const { return *arithmetic_; }
  /// `bound` in the same arithmetic.
  Real with(const Bound& bound) const { return {bound, *arithmetic_}; }
  /// Its bound in another, which must outlive the result.
  Real in(const Arithmetic& arithmetic) const { return {bound_, arithmetic}; }
  /// `number` as the arithmetic holds it.
  Real constant(double number) const;

 private:
  Bound bound_;
  const Arithmetic* arithmetic_;
};

/// These two do not round.
Bound unrounded_sum(const Bound& a, const Bound& b);
Bound unrounded_product(const Bound& a, const Bound& b);
/// The product as a term of a sum. Where f64 cannot hold it, a fused multiply-add still takes it
/// for the finite number that it is.
Bound fusable_product(const Bound& a, const Bound& b);

Real operator-(const Real& x);
Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
Real operator/(const Real& a, const Real& b);
/// a * b + c, fused or not.
Real multiply_add(const Real& a, const Real& b, const Real& c);
/// a / b, or a times the reciprocal of b.
Real quotient(const Real& a, const Real& b);

inline Real operator+(double a, const Real& b) { return b.constant(a) + b; }
inline Real operator-(double a, const Real& b) { return b.constant(a) - b; }
inline Real operator*(double a, const Real& b) { return b.constant(a) * b; }
inline Real operator/(double a, const Real& b) { return b.constant(a) / b; }

/// Comparisons give 0, 1, or [0, 1] when the operands' bounds allow both.
Real operator>(const Real& a, const Real& b);
Real operator>=(const Real& a, const Real& b);
Real equal(const Real& a, const Real& b);
inline Real operator>(const Real& a, double b) { return a > a.constant(b); }
inline Real operator>(double a, const Real& b) { return b.constant(a) > b; }

/// Either choice, or both when the condition may be zero and may not.
Bound where(const Bound& condition, const Bound& if_true, const Bound& if_false);
Real where(const Real& condition, const Real& if_true, const Real& if_false);

Real abs(const Real& x);
Real square(const Real& x);
Real max(const Real& a, const Real& b, NanMode nan_mode = NanMode::propagate);
Real min(const Real& a, const Real& b, NanMode nan_mode = NanMode::propagate);

/// max(x, 0). Its zero may have either sign, since it is 0 * x by another formula.
Real rectified(const Real& x, NanMode nan_mode);
/// Under a function that never decreases and gives whole numbers, such as floor.
Real stepped(const Real& x, double (*step)(double));

/// What one form of a formula allows, or another.
inline Real either(const Real& one, const Real& another) {
  return one.with(hull(one.bound(), another.bound()));
}
inline Real reordered(const Real& x, Int roundings) {
  return x.with(x.arithmetic().reordered(x.bound(), roundings));
}
// Conditions on a bound, which are never in doubt.
inline Real may_overflow(const Real& x) { return x.constant(x.bound().high == infinity ? 1 : 0); }
inline Real may_be_zero(const Real& x) { return x.constant(x.bound().contains(0) ? 1 : 0); }

}  // namespace tensorcheck
