// A floating-point `Sum` in each lane of a vector, and what `evaluate` makes of its total. Included
// once for each target.

#if defined(TENSORCHECK_SUM_PER_TARGET) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSORCHECK_SUM_PER_TARGET
#undef TENSORCHECK_SUM_PER_TARGET
#else
#define TENSORCHECK_SUM_PER_TARGET
#endif

#include <cmath>

#include "reference/fast/programs/rounding_per_target.h"
#include "reference/fast/programs/vector_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {

/// What clearing its lowest bit takes from a finite number, unless that is a power of two.
HWY_INLINE Numbers grid_of(Numbers x) {
  const Numbers size = absolute(x);
  const auto bits = hn::BitCast(Words(), size);
  const Numbers rest = hn::BitCast(Doubles(), hn::And(bits, bits - hn::Set(Words(), 1)));
  const Truths is_power = size == hn::And(size, all(infinity));
  return pick(is_zero(size), all(infinity), pick(is_power, size, size - rest));
}

/// How far the product of x and w may be off, if they may be off by dx and dw.
HWY_INLINE Numbers product_radius(Numbers x, Numbers dx, Numbers w, Numbers dw) {
  return absolute(x) * dw + dx * (absolute(w) + dw);
}

struct Sums {
  Numbers value;
  Numbers magnitude;
  Numbers radius;
  Numbers terms;
  Numbers grid;
  Bounds special;

  static HWY_INLINE Sums empty() {
    return {all(0), all(0), all(0), all(0), all(infinity), exactly(all(0))};
  }

  HWY_INLINE void add(const Bounds& term) {
    const Truths rounded =
        term.has_numbers() & (term.magnitude() < all(infinity)) & !term.unpredictable;
    const Truths has_value = is_finite(term.value);
    const Numbers centre = hn::IfThenElseZero(rounded, pick(has_value, term.value, term.low));
    value = value + centre;
    magnitude = magnitude + absolute(centre);
    radius = radius + hn::IfThenElseZero(rounded, larger(term.high - centre, centre - term.low));
    terms = terms + hn::IfThenElseZero(rounded, all(1));
    grid = hn::Min(grid, grid_of(centre));
    special.nan = special.nan | term.nan;
    if (each(rounded & has_value)) return;
    special.value = pick(rounded & has_value, special.value, special.value + term.value);
    Bounds whole = term;
    whole.include(term.low < term.high, -infinity, infinity);
    Bounds more = unrounded_sum(special, whole);
    special = {special.value, pick(rounded, special.low, more.low),
               pick(rounded, special.high, more.high), pick(rounded, special.nan, more.nan),
               more.unpredictable};
  }
};

/// Turns the sums of an operator into its results.
class Totals {
 public:
  explicit Totals(const Application& step)
      : arithmetic_(step.computes_in, step.numerics),
        accumulator_(step.computes_in, step.numerics),
        result_(step.result.dtype, step.numerics),
        is_tosa_(step.numerics.accuracy == Accuracy::tosa),
        reduction_(
            std::exp2((accumulator_.format().precision - result_.format().precision) / 2.0)) {}

  /// The result of an operator that stores this sum.
  HWY_INLINE Bounds of(const Sums& sums) {
    const Numbers relative = gamma(sums.terms);
    Bounds sum = total(sums, relative);
    if (is_tosa_) sum = with_dot_product_error(sum, sums.terms, sums.magnitude, relative);
    return finished(sum, false);
  }

  HWY_INLINE Bounds total(const Sums& sums) { return total(sums, gamma(sums.terms)); }

  /// The result of an operator that stores `x` without a `SumScale`.
  HWY_INLINE Bounds finished(Bounds x, bool is_dot_product) const {
    if (is_tosa_ && is_dot_product)
      x = with_dot_product_error(x, all(1), absolute(x.value), all(arithmetic_.gamma(1)));
    return with_value_allowed(result_.converted(x, accumulator_));
  }

 private:
  HWY_INLINE Numbers gamma(Numbers terms) {
    if (!each(terms == load(last_terms_))) {
      store(terms, last_terms_);
      find_gammas();
    }
    return load(last_gammas_);
  }

  HWY_NOINLINE void find_gammas() {
    for (Int i = 0; i < lanes; ++i)
      last_gammas_[i] = arithmetic_.gamma(static_cast<Int>(last_terms_[i]));
  }

  HWY_INLINE Bounds total(const Sums& sums, Numbers relative) const {
    const FloatFormat& format = accumulator_.format();
    const Numbers magnitude = sums.magnitude + sums.radius;
    const Truths exact = is_zero(sums.radius) & (sums.grid >= all(format.min_normal)) &
                         (magnitude * all(format.unit_roundoff) <= sums.grid);
    const double underflow =
        format.min_normal * (accumulator_.flushes() ? 2 : 2 * format.unit_roundoff);
    const Numbers error =
        hn::IfThenZeroElse(exact, sums.radius + relative * magnitude + sums.terms * all(underflow));
    Bounds result = widened(exactly(sums.value), error);
    const Numbers largest = all(format.max_finite);
    if (const Truths overflows = !(magnitude + error <= largest); !none(overflows)) {
      const Numbers half = all(0.5);
      const Truths up = overflows & !(magnitude * half + sums.value * half + error <= largest);
      const Truths down = overflows & !(magnitude * half - sums.value * half + error <= largest);
      result.include(up, infinity, infinity);
      result.include(down, -infinity, -infinity);
      result.nan = result.nan | (up & down);
    }
    const Truths ordinary = sums.special.definite() & is_zero(sums.special.value);
    if (!each(ordinary)) result = pick(ordinary, result, unrounded_sum(result, sums.special));
    return accumulator_.in_range(result);
  }

  HWY_INLINE Bounds with_dot_product_error(Bounds sum, Numbers terms, Numbers magnitude,
                                           Numbers relative) const {
    const Truths counts = sum.has_numbers() & !is_infinite(sum.value);
    const bool narrows = reduction_ > 1;
    const Numbers length =
        reduction_ == 1 ? terms : ceiling(terms / all(reduction_)) + all(narrows ? 1 : 0);
    const Numbers allowed = all(2) * length * all(result_.format().unit_roundoff);
    const Numbers error = larger(allowed - relative, all(0)) * magnitude;
    sum = widened(sum, hn::IfThenElseZero(counts & (all_if(narrows) | !sum.definite()), error));
    return hull(counts & (sum.magnitude() > all(result_.format().max_finite)), sum,
                anything(sum.value));
  }

  Arithmetic arithmetic_;
  Format accumulator_;
  Format result_;
  bool is_tosa_;
  double reduction_;
  // Neighbours mostly have as many terms.
  double last_terms_[lanes] = {};
  double last_gammas_[lanes] = {};
};

}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#endif
