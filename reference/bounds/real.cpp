#include "reference/bounds/real.h"

#include <algorithm>

namespace tensorcheck {
namespace {

/// A result of `a` and `b` that allows no number yet.
Bound empty_result(double value, const Bound& a, const Bound& b) {
  return {.value = value,
          .low = infinity,
          .high = -infinity,
          .nan = a.nan || b.nan,
          .unpredictable = a.unpredictable || b.unpredictable};
}

/// Applies an operation whose extremes lie at the ends of its operands' bounds.
template <class Operation>
Bound over_corners(const Bound& a, const Bound& b, Operation operation) {
  Bound result = empty_result(operation(a.value, b.value), a, b);
  if (!a.has_numbers() || !b.has_numbers()) return result;
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) result.include(operation(x, y));
  }
  return result;
}

bool reaches_infinity(const Bound& x) { return x.has_numbers() && x.magnitude() == infinity; }

Real truth(const Real& a, const Real& b, bool value, bool may_hold, bool may_fail) {
  const bool numbers = a.bound().has_numbers() && b.bound().has_numbers();
  Bound result = empty_result(value ? 1 : 0, a.bound(), b.bound());
  if (numbers && may_hold) result.include(1);
  if (result.nan || may_fail) result.include(0);
  result.nan = result.unpredictable;
  return a.with(result);
}

}  // namespace

Real Real::constant(double number) const {
  const Bound bound = Bound::exactly(number);
  const bool representable = round_to(number, arithmetic_->type()) == number;
  return with(representable ? bound : arithmetic_->rounded(bound));
}

Bound unrounded_sum(const Bound& a, const Bound& b) {
  return over_corners(a, b, [](double x, double y) { return x + y; });
}

Bound unrounded_product(const Bound& a, const Bound& b) {
  Bound result = over_corners(a, b, [](double x, double y) { return x * y; });
  // Zero may lie inside a bound, where no corner shows it.
  if ((a.contains(0) && reaches_infinity(b)) || (b.contains(0) && reaches_infinity(a))) {
    result.nan = true;
    const auto has_finite = [](const Bound& x) { return x.low < infinity && x.high > -infinity; };
    if (has_finite(a) && has_finite(b)) result.include(0);
  }
  return result;
}

Bound fusable_product(const Bound& a, const Bound& b) {
  Bound product = unrounded_product(a, b);
  if (a.finite() && b.finite() && !product.finite()) {
    constexpr double largest = std::numeric_limits<double>::max();
    product.include(std::clamp(product.low, -largest, largest));
    product.include(std::clamp(product.high, -largest, largest));
  }
  return product;
}

Real operator-(const Real& x) {
  Bound result = x.bound();
  result.value = -x.bound().value;
  result.low = -x.bound().high;
  result.high = -x.bound().low;
  return x.with(result);
}

Real operator+(const Real& a, const Real& b) {
  const Bound sum = unrounded_sum(a.bound(), b.bound());
  // Taking each addend back out leaves the other only if f64 lost nothing.
  const bool exact =
      sum.low - a.bound().low == b.bound().low && sum.low - b.bound().low == a.bound().low;
  return a.with(a.arithmetic().rounded(sum, exact));
}

Real operator-(const Real& a, const Real& b) { return a + -b; }

Real operator*(const Real& a, const Real& b) {
  const Bound product = unrounded_product(a.bound(), b.bound());
  const bool exact =
      product.low == product.high && std::fma(a.bound().low, b.bound().low, -product.low) == 0;
  return a.with(a.arithmetic().rounded(product, exact));
}

Real operator/(const Real& a, const Real& b) {
  const Bound& dividend = a.bound();
  const Bound& divisor = b.bound();
  Bound ratio = over_corners(dividend, divisor, [](double x, double y) { return x / y; });
  if (dividend.has_numbers() && divisor.contains(0)) {
    if (dividend.contains(0)) ratio.nan = true;
    if (std::signbit(divisor.low) && !std::signbit(divisor.high))
      ratio = hull(ratio, {.low = -infinity, .high = infinity});
    if (divisor.high > 0 && dividend.contains(0)) ratio.include(0);
  }
  // Between two infinite ends lie finite numbers, which an infinite divisor takes to zero.
  if (dividend.low == -infinity && dividend.high == infinity && reaches_infinity(divisor))
    ratio = hull(ratio, {.low = -0.0, .high = 0.0});
  const bool exact =
      ratio.low == ratio.high && std::fma(ratio.low, divisor.low, -dividend.low) == 0;
  return a.with(a.arithmetic().rounded(ratio, exact));
}

Real multiply_add(const Real& a, const Real& b, const Real& c) {
  const Real product = a * b;
  const Real unfused = product + c;
  // The two roundings cover the one of a fused form, unless the first of them overflows.
  if (product.bound().finite()) return unfused;
  const Bound fused = unrounded_sum(fusable_product(a.bound(), b.bound()), c.bound());
  return a.with(hull(unfused.bound(), a.arithmetic().rounded(fused)));
}

Real quotient(const Real& a, const Real& b) {
  return a.with(hull((a / b).bound(), (a * (1 / b)).bound()));
}

Real operator>(const Real& a, const Real& b) {
  const Bound& x = a.bound();
  const Bound& y = b.bound();
  return truth(a, b, x.value > y.value, x.high > y.low, x.low <= y.high);
}

Real operator>=(const Real& a, const Real& b) {
  const Bound& x = a.bound();
  const Bound& y = b.bound();
  return truth(a, b, x.value >= y.value, x.high >= y.low, x.low < y.high);
}

Real equal(const Real& a, const Real& b) {
  const Bound& x = a.bound();
  const Bound& y = b.bound();
  return truth(a, b, x.value == y.value, x.high >= y.low && x.low <= y.high,
               x.low != y.high || x.high != y.low);
}

Bound where(const Bound& condition, const Bound& if_true, const Bound& if_false) {
  const bool chosen = condition.value != 0;
  const Bound& result = chosen ? if_true : if_false;
  if (condition.unpredictable) return hull(result, condition);
  const bool may_be_true = condition.nan || condition.low != 0 || condition.high != 0;
  const bool may_be_false = condition.contains(0);
  return (chosen ? may_be_false : may_be_true) ? hull(result, chosen ? if_false : if_true) : result;
}

Real where(const Real& condition, const Real& if_true, const Real& if_false) {
  return if_true.with(where(condition.bound(), if_true.bound(), if_false.bound()));
}

Real abs(const Real& x) {
  Bound result = x.bound();
  result.value = std::abs(result.value);
  if (result.has_numbers()) {
    result.low = x.bound().contains(0) ? 0 : std::min(std::abs(result.low), std::abs(result.high));
    result.high = x.bound().magnitude();
  }
  return x.with(result);
}

Real square(const Real& x) { return abs(x) * abs(x); }

Real max(const Real& a, const Real& b, NanMode nan_mode) {
  const Bound& x = a.bound();
  const Bound& y = b.bound();
  Bound result = over_corners(x, y, [](double p, double q) {
    // Of two zeros the positive one is the larger.
    return p != q ? std::fmax(p, q) : std::signbit(p) ? q : p;
  });
  if (x.contains(0) && y.contains(0)) result = hull(result, {.low = -0.0, .high = 0.0});
  if (nan_mode == NanMode::propagate) {
    if (std::isnan(x.value) || std::isnan(y.value)) result.value = x.value + y.value;
    return a.with(result);
  }
  if (x.nan) result = hull(result, y);
  if (y.nan) result = hull(result, x);
  result.nan = (x.nan && y.nan) || result.unpredictable;
  return a.with(result);
}

Real min(const Real& a, const Real& b, NanMode nan_mode) { return -max(-a, -b, nan_mode); }

Real rectified(const Real& x, NanMode nan_mode) {
  Bound result = max(x, x.constant(0), nan_mode).bound();
  if (result.contains(0)) result.include(-0.0);
  return x.with(result);
}

Real stepped(const Real& x, double (*step)(double)) {
  Bound result = x.bound();
  result.value = step(result.value);
  if (result.has_numbers()) {
    result.low = step(result.low);
    result.high = step(result.high);
  }
  if (result.contains(0)) result = hull(result, {.low = -0.0, .high = 0.0});
  return x.with(result);
}

}  // namespace tensorcheck
