// `Arithmetic`, and the operations of `Real` that round, in each lane of a vector. Each does what
// its namesake in reference/bounds does. Included once for each target.

#if defined(TENSORCHECK_ROUNDING_PER_TARGET) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSORCHECK_ROUNDING_PER_TARGET
#undef TENSORCHECK_ROUNDING_PER_TARGET
#else
#define TENSORCHECK_ROUNDING_PER_TARGET
#endif

#include <cmath>

#include "reference/bounds/arithmetic.h"
#include "reference/fast/programs/lanes_per_target.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {

/// Whether a * b is c without any rounding.
HWY_INLINE Truths is_product(Numbers a, Numbers b, Numbers c) {
#if HWY_NATIVE_FMA
  return is_zero(hn::MulAdd(a, b, negated(c)));
#else
  double numbers[3][lanes];
  store(a, numbers[0]);
  store(b, numbers[1]);
  store(c, numbers[2]);
  for (Int i = 0; i < lanes; ++i)
    numbers[0][i] = std::fma(numbers[0][i], numbers[1][i], -numbers[2][i]);
  return is_zero(load(numbers[0]));
#endif
}

HWY_INLINE Numbers ceiling(Numbers x) { return with_sign_of(x, hn::Ceil(x)); }

/// A float type with an infinity, under numerics that declare no precision.
class Format {
 public:
  Format(DType type, const Numerics& numerics)
      : format_(float_format(type)),
        is_double_(type == DType::f64),
        subnormals_(numerics.subnormals),
        non_finite_(numerics.non_finite) {}

  const FloatFormat& format() const { return format_; }
  bool flushes() const { return subnormals_ != Subnormals::kept; }
  bool holds_every_value(const Format& other) const {
    return format_.precision >= other.format_.precision &&
           format_.min_exponent <= other.format_.min_exponent;
  }

  HWY_INLINE Numbers ulp(Numbers x) const {
    const Numbers binade = hn::Max(hn::And(x, all(infinity)), all(format_.min_normal));
    return hn::Min(binade, all(0x1p1023)) * all(2 * format_.unit_roundoff);
  }

  HWY_INLINE Numbers round_to(Numbers x) const {
    if (is_double_) return x;
    // A sum with this has the spacing of the type at x. Far larger numbers overflow in any case.
    const Numbers shift = hn::Min(ulp(x), all(0x1p200)) * all(0x1p52);
    const Numbers near = (absolute(x) + shift) - shift;
    return with_sign_of(x, pick(near > largest(), all(infinity), near));
  }

  HWY_INLINE Bounds in_range(Bounds x) const {
    if (!each(x.magnitude() <= largest())) {
      x.low = pick(absolute(x.low) > largest(), with_sign_of(x.low, all(infinity)), x.low);
      x.high = pick(absolute(x.high) > largest(), with_sign_of(x.high, all(infinity)), x.high);
      x.value = pick((x.low == x.high) & is_infinite(x.low) & !is_nan(x.value), x.low, x.value);
    }
    const Truths zero = flushes() ? reaches_subnormals(x) : x.contains_zero();
    x.low = pick(zero & (x.low >= all(0)), all(-0.0), x.low);
    x.high = pick(zero & (x.high <= all(0)), all(0), x.high);
    return x;
  }

  HWY_INLINE Bounds rounded(Bounds x, Truths exact) const {
    exact = exact & (x.low == x.high);
    const Truths moves = none(exact) ? all_if(true) : !(exact & (round_to(x.low) == x.low));
    const Numbers share = all(is_double_ ? 1 : 0.5);
    const Numbers low = x.low - share * ulp(x.low);
    const Numbers high = x.high + share * ulp(x.high);
    // An infinite end stays as it is, and rounding never changes a sign.
    x.low = pick(moves, pick((x.low >= all(0)) & (low < all(0)), all(0), low), x.low);
    x.high = pick(moves, pick((x.high <= all(0)) & (high > all(0)), all(0), high), x.high);
    return in_range(x);
  }

  HWY_INLINE Bounds admitted(Bounds x) const {
    Truths unknown = all_if(!non_finite_) & !x.finite();
    if (flushes()) {
      const Truths subnormal = reaches_subnormals(x) & !is_zero(x.magnitude());
      if (subnormals_ == Subnormals::unspecified)
        unknown = unknown | (subnormal & (x.magnitude() < all(format_.min_normal)));
      x.include(subnormal, -0.0, 0.0);
    }
    return none(unknown) ? x : pick(unknown, anything(x.value), x);
  }

  HWY_INLINE Bounds representable(Bounds x) const {
    if (none(x.low < x.high)) return x;
    const Numbers low = round_up(x.low);
    const Numbers high = negated(round_up(negated(x.high)));
    const Truths narrows = (x.low < x.high) & (low <= high);
    x.value = pick(narrows, clamped(round_to(x.value), low, high), x.value);
    x.low = pick(narrows, low, x.low);
    x.high = pick(narrows, high, x.high);
    return x;
  }

  /// To the nearest even number.
  HWY_INLINE Bounds converted(Bounds x, const Format& from) const {
    if (holds_every_value(from)) return x;
    return in_range({round_to(x.value), round_to(x.low), round_to(x.high), x.nan, x.unpredictable});
  }

  HWY_INLINE Bounds sum(const Bounds& a, const Bounds& b) const {
    Bounds real = unrounded_sum(a, b);
    return rounded(real, (real.low - a.low == b.low) & (real.low - b.low == a.low));
  }

  HWY_INLINE Bounds product(const Bounds& a, const Bounds& b) const {
    Bounds real = unrounded_product(a, b);
    return rounded(real, is_product(a.low, b.low, real.low));
  }

  HWY_INLINE Bounds ratio(const Bounds& a, const Bounds& b) const {
    Bounds real = over_corners<over>(a, b);
    if (const Truths by_zero = a.has_numbers() & b.contains_zero(); !none(by_zero)) {
      real.nan = real.nan | (by_zero & a.contains_zero());
      real.include(by_zero & has_sign(b.low) & !has_sign(b.high), -infinity, infinity);
      real.include(by_zero & (b.high > all(0)) & a.contains_zero(), 0, 0);
    }
    const Truths unbounded = (a.low == all(-infinity)) & (a.high == all(infinity));
    real.include(unbounded & b.reaches_infinity(), -0.0, 0.0);
    return rounded(real, is_product(real.low, b.low, a.low));
  }

  HWY_INLINE Bounds multiply_add(const Bounds& a, const Bounds& b, const Bounds& c) const {
    Bounds first = product(a, b);
    Bounds unfused = sum(first, c);
    // Without numbers, the fused form has none either and adds nothing.
    const Truths differs = (!first.finite()) & a.has_numbers() & b.has_numbers();
    return none(differs) ? unfused : hull(differs, unfused, fused(a, b, c));
  }

 private:
  HWY_INLINE Numbers largest() const { return all(format_.max_finite); }
  HWY_INLINE Truths reaches_subnormals(const Bounds& x) const {
    return (x.low < all(format_.min_normal)) & (x.high > all(-format_.min_normal));
  }
  HWY_INLINE Numbers round_up(Numbers x) const {
    const Numbers up = ceiling(x / ulp(x)) * ulp(x);
    return pick(is_finite(x), pick(up > largest(), all(infinity), larger(up, negated(largest()))),
                x);
  }
  HWY_NOINLINE Bounds fused(Bounds a, Bounds b, Bounds c) const {
    return rounded(unrounded_sum(fusable_product(a, b), c), all_if(false));
  }

  FloatFormat format_;
  bool is_double_;
  Subnormals subnormals_;
  bool non_finite_;
};

HWY_INLINE Bounds with_value_allowed(Bounds x) {
  x.value = pick(x.has_numbers(), clamped(x.value, x.low, x.high),
                 all(std::numeric_limits<double>::quiet_NaN()));
  return x;
}

}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#endif
