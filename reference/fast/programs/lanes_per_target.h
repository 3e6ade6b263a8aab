// A `Bound` in each lane of a vector, and the operations on it that do not round. Each does what
// its namesake in reference/bounds/bound.h or real.h does. Included once for each target.

#if defined(TENSORCHECK_LANES_PER_TARGET) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSORCHECK_LANES_PER_TARGET
#undef TENSORCHECK_LANES_PER_TARGET
#else
#define TENSORCHECK_LANES_PER_TARGET
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>

#include "reference/fast/programs/planes.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, most_lanes>;
using Words = hn::RebindToUnsigned<Doubles>;
using Numbers = hn::Vec<Doubles>;
using Truths = hn::Mask<Doubles>;
inline constexpr Int lanes = hn::MaxLanes(Doubles());

HWY_INLINE Numbers all(double number) { return hn::Set(Doubles(), number); }
HWY_INLINE Truths first_lanes(Int count) { return hn::FirstN(Doubles(), std::min(count, lanes)); }
HWY_INLINE Truths all_if(bool truth) { return first_lanes(truth ? lanes : 0); }
HWY_INLINE Numbers load(const double* from) { return hn::LoadU(Doubles(), from); }
HWY_INLINE void store(Numbers numbers, double* to) { hn::StoreU(numbers, Doubles(), to); }

HWY_INLINE Truths operator&(Truths a, Truths b) { return hn::And(a, b); }
HWY_INLINE Truths operator|(Truths a, Truths b) { return hn::Or(a, b); }
HWY_INLINE Truths operator!(Truths a) { return hn::Not(a); }
HWY_INLINE bool each(Truths truths) { return hn::AllTrue(Doubles(), truths); }
HWY_INLINE bool none(Truths truths) { return hn::AllFalse(Doubles(), truths); }
HWY_INLINE Numbers pick(Truths truths, Numbers a, Numbers b) {
  return hn::IfThenElse(truths, a, b);
}
HWY_INLINE Truths pick(Truths truths, Truths a, Truths b) { return (truths & a) | ((!truths) & b); }

HWY_INLINE Numbers absolute(Numbers x) { return hn::AndNot(all(-0.0), x); }
HWY_INLINE Numbers negated(Numbers x) { return hn::Xor(all(-0.0), x); }
HWY_INLINE Numbers with_sign_of(Numbers sign, Numbers x) {
  return hn::Or(absolute(x), hn::And(all(-0.0), sign));
}
HWY_INLINE Truths is_nan(Numbers x) { return !hn::Eq(x, x); }
HWY_INLINE Truths is_finite(Numbers x) { return absolute(x) < all(infinity); }
HWY_INLINE Truths is_infinite(Numbers x) { return absolute(x) == all(infinity); }
HWY_INLINE Truths is_zero(Numbers x) { return x == all(0); }
HWY_INLINE Truths has_sign(Numbers x) { return with_sign_of(x, all(1)) < all(0); }
HWY_INLINE Truths same_bits(Numbers a, Numbers b) {
  return hn::RebindMask(Doubles(), hn::BitCast(Words(), a) == hn::BitCast(Words(), b));
}

// As std::max, std::min and std::clamp, with NaN and zeros too.
HWY_INLINE Numbers larger(Numbers a, Numbers b) { return pick(a < b, b, a); }
HWY_INLINE Numbers smaller(Numbers a, Numbers b) { return pick(b < a, b, a); }
HWY_INLINE Numbers clamped(Numbers x, Numbers low, Numbers high) {
  return smaller(larger(x, low), high);
}
// The same, but -0 is below +0.
HWY_INLINE Numbers lowest(Numbers a, Numbers b) {
  return hn::Or(smaller(a, b), hn::IfThenElseZero(a == b, b));
}
HWY_INLINE Numbers highest(Numbers a, Numbers b) {
  return pick(a == b, hn::And(a, b), larger(a, b));
}

/// GCC keeps one that is const in memory, so variables of this type are not.
struct Bounds {
  Numbers value;
  Numbers low;
  Numbers high;
  Truths nan;
  Truths unpredictable;

  HWY_INLINE Truths has_numbers() const { return low <= high; }
  HWY_INLINE Truths definite() const { return (low == high) & !nan; }
  HWY_INLINE Truths finite() const {
    return (!nan) & (low > all(-infinity)) & (high < all(infinity));
  }
  HWY_INLINE Truths contains_zero() const { return (low <= all(0)) & (all(0) <= high); }
  HWY_INLINE Numbers magnitude() const { return hn::Max(absolute(low), absolute(high)); }
  HWY_INLINE Truths reaches_infinity() const {
    return has_numbers() & (magnitude() == all(infinity));
  }
  /// Whether no lane has two different ends.
  HWY_INLINE bool are_points() const { return each(same_bits(low, high) | (high < low)); }

  HWY_INLINE void include(Numbers number) {
    nan = nan | is_nan(number);
    low = lowest(low, number);
    high = highest(high, number);
  }
  /// From `from` to `to`, which are not NaN, in the lanes `where`.
  HWY_INLINE void include(Truths where, Numbers from, Numbers to) {
    low = pick(where, lowest(low, from), low);
    high = pick(where, highest(high, to), high);
  }
  HWY_INLINE void include(Truths where, double from, double to) {
    if (!none(where)) include(where, all(from), all(to));
  }
};

HWY_INLINE Bounds all(const Bound& bound) {
  return {all(bound.value), all(bound.low), all(bound.high), all_if(bound.nan),
          all_if(bound.unpredictable)};
}

HWY_INLINE Bounds exactly(Numbers value) {
  const Truths nan = is_nan(value);
  return {value, pick(nan, all(infinity), value), pick(nan, all(-infinity), value), nan,
          all_if(false)};
}

HWY_INLINE Bounds anything(Numbers value) {
  return {value, all(-infinity), all(infinity), all_if(true), all_if(true)};
}

HWY_INLINE Bounds pick(Truths truths, const Bounds& a, const Bounds& b) {
  return {pick(truths, a.value, b.value), pick(truths, a.low, b.low), pick(truths, a.high, b.high),
          pick(truths, a.nan, b.nan), pick(truths, a.unpredictable, b.unpredictable)};
}

HWY_INLINE Bounds load(const Stretch& from, Int i) {
  const Numbers value = load(from.value + i);
  if (from.low == nullptr) return exactly(value);
  Bounds bounds{value, load(from.low + i), load(from.high + i), all_if(false), all_if(false)};
  if (from.flags == nullptr) return bounds;
  const Numbers flags = load(from.flags + i);
  bounds.nan = (flags == all(nan_flag)) | (flags > all(unpredictable_flag));
  bounds.unpredictable = flags >= all(unpredictable_flag);
  return bounds;
}

HWY_INLINE void store(const Bounds& bounds, const Scratch& to, Int i) {
  const Numbers flags = hn::IfThenElseZero(bounds.nan, all(nan_flag)) +
                        hn::IfThenElseZero(bounds.unpredictable, all(unpredictable_flag));
  double* const planes[] = {to.value(), to.low(), to.high(), to.flags()};
  store(bounds.value, planes[0] + i);
  store(bounds.low, planes[1] + i);
  store(bounds.high, planes[2] + i);
  store(flags, planes[3] + i);
}

/// `a` in the other lanes.
HWY_INLINE Bounds hull(Truths where, Bounds a, const Bounds& b) {
  if (none(where)) return a;
  a.include(where & b.has_numbers(), lowest(b.low, b.high), highest(b.low, b.high));
  a.nan = a.nan | (where & b.nan);
  a.unpredictable = a.unpredictable | (where & b.unpredictable);
  return a;
}

HWY_INLINE Bounds widened(Bounds bounds, Numbers error) {
  const Truths widens = !is_zero(error);
  error = pick(is_nan(error), all(infinity), error);
  bounds.low = pick(widens & is_finite(bounds.low), bounds.low - error, bounds.low);
  bounds.high = pick(widens & is_finite(bounds.high), bounds.high + error, bounds.high);
  return bounds;
}

HWY_INLINE Bounds negated(const Bounds& x) {
  return {negated(x.value), negated(x.high), negated(x.low), x.nan, x.unpredictable};
}

HWY_INLINE Bounds empty_result(Numbers value, const Bounds& a, const Bounds& b) {
  return {value, all(infinity), all(-infinity), a.nan | b.nan, a.unpredictable | b.unpredictable};
}

template <Numbers (*Operation)(Numbers, Numbers)>
HWY_INLINE Bounds over_corners(const Bounds& a, const Bounds& b) {
  Bounds empty = empty_result(Operation(a.value, b.value), a, b);
  const Truths numbers = a.has_numbers() & b.has_numbers();
  if (none(numbers)) return empty;
  Bounds result = exactly(Operation(a.low, b.low));
  result.value = empty.value;
  result.nan = result.nan | empty.nan;
  result.unpredictable = empty.unpredictable;
  const bool a_spans = !a.are_points();
  if (a_spans) result.include(Operation(a.high, b.low));
  if (!b.are_points()) {
    result.include(Operation(a.low, b.high));
    if (a_spans) result.include(Operation(a.high, b.high));
  }
  return each(numbers) ? result : pick(numbers, result, empty);
}

HWY_INLINE Numbers plus(Numbers a, Numbers b) { return a + b; }
HWY_INLINE Numbers times(Numbers a, Numbers b) { return a * b; }
HWY_INLINE Numbers over(Numbers a, Numbers b) { return a / b; }
/// As std::fmax. Of two zeros the positive one is the larger.
HWY_INLINE Numbers greater_number(Numbers a, Numbers b) {
  return pick(is_nan(a), b, pick(a == b, hn::And(a, b), highest(a, b)));
}

HWY_INLINE Bounds unrounded_sum(const Bounds& a, const Bounds& b) {
  return over_corners<plus>(a, b);
}

HWY_INLINE Bounds unrounded_product(const Bounds& a, const Bounds& b) {
  Bounds result = over_corners<times>(a, b);
  if (each(hn::Max(a.magnitude(), b.magnitude()) < all(infinity))) return result;
  const Truths undefined =
      (a.contains_zero() & b.reaches_infinity()) | (b.contains_zero() & a.reaches_infinity());
  const Truths have_finite = (a.low < all(infinity)) & (a.high > all(-infinity)) &
                             (b.low < all(infinity)) & (b.high > all(-infinity));
  result.nan = result.nan | undefined;
  result.include(undefined & have_finite, 0, 0);
  return result;
}

HWY_INLINE Bounds fusable_product(const Bounds& a, const Bounds& b) {
  Bounds product = unrounded_product(a, b);
  const Truths overflows = a.finite() & b.finite() & !product.finite();
  if (none(overflows)) return product;
  const Numbers largest = all(std::numeric_limits<double>::max());
  const Numbers low = clamped(product.low, negated(largest), largest);
  product.include(overflows, low, low);
  const Numbers high = clamped(product.high, negated(largest), largest);
  product.include(overflows, high, high);
  return product;
}

HWY_INLINE Bounds maximum(const Bounds& x, const Bounds& y, bool ignores_nan) {
  Bounds result = over_corners<greater_number>(x, y);
  result.include(x.contains_zero() & y.contains_zero(), -0.0, 0.0);
  if (!ignores_nan) {
    result.value = pick(is_nan(x.value) | is_nan(y.value), x.value + y.value, result.value);
    return result;
  }
  result = hull(y.nan, hull(x.nan, result, y), x);
  result.nan = (x.nan & y.nan) | result.unpredictable;
  return result;
}

HWY_INLINE Bounds minimum(const Bounds& x, const Bounds& y, bool ignores_nan) {
  return negated(maximum(negated(x), negated(y), ignores_nan));
}

HWY_INLINE Bounds absolute(Bounds x) {
  const Truths numbers = x.has_numbers();
  const Numbers least = pick(x.contains_zero(), all(0), hn::Min(absolute(x.low), absolute(x.high)));
  x.value = absolute(x.value);
  x.high = pick(numbers, x.magnitude(), x.high);
  x.low = pick(numbers, least, x.low);
  return x;
}

HWY_INLINE Bounds where(const Bounds& condition, const Bounds& if_true, const Bounds& if_false) {
  const Truths chosen = !is_zero(condition.value);
  const Truths may_be_true = condition.nan | !(is_zero(condition.low) & is_zero(condition.high));
  const Truths either = pick(chosen, condition.contains_zero(), may_be_true);
  Bounds result = hull(either & !condition.unpredictable, pick(chosen, if_true, if_false),
                       pick(chosen, if_false, if_true));
  return hull(condition.unpredictable, result, condition);
}

}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#endif
