#include "reference/bounds/arithmetic.h"

#include <algorithm>

namespace tensorcheck {
namespace {

bool reaches_subnormals(const Bound& bound, const FloatFormat& format) {
  return bound.low < format.min_normal && bound.high > -format.min_normal;
}

/// The nearest value of the float `type` that is not below `number`.
double round_up(double number, DType type) {
  if (!std::isfinite(number)) return number;
  const double spacing = ulp(number, type);
  const double up = std::ceil(number / spacing) * spacing;
  const double largest = float_format(type).max_finite;
  return up > largest ? infinity : std::max(up, -largest);
}

double round_toward_zero(double number, DType type) {
  return number < 0 ? round_up(number, type) : -round_up(-number, type);
}

/// As `round_to`, but it does not saturate.
double round_or_overflow(double number, DType type) {
  return float_format(type).has_infinity ? round_to(number, type) : round_significand(number, type);
}

bool holds_every_value(DType wide, DType narrow) {
  if (!is_float(narrow)) return bit_width(narrow) <= float_format(wide).precision;
  return float_format(wide).precision >= float_format(narrow).precision &&
         float_format(wide).min_exponent <= float_format(narrow).min_exponent;
}

/// The f64 nearest to a 64-bit integer, or both of them at a tie.
Bound nearest_doubles(WideInt integer) {
  const auto near = static_cast<double>(integer);
  const WideInt mirrored = 2 * integer - static_cast<WideInt>(near);
  const auto other = static_cast<double>(mirrored);
  Bound result = Bound::exactly(near);
  if (static_cast<WideInt>(other) == mirrored) result.include(other);
  return result;
}

Bound to_float(Bound bound, DType from, DType to, const Numerics& numerics) {
  if (holds_every_value(to, from) || !bound.has_numbers()) return bound;
  const Arithmetic arithmetic(to, numerics);
  // Past 2^53 the ends of a 64-bit integer's bound were rounded on their way into doubles.
  const bool exact = is_float(from) || bound.magnitude() < 0x1p53;
  if (!exact && to != DType::f64) bound = widened(bound, ulp(bound.magnitude(), DType::f64));
  bound.value = round_to(bound.value, to);
  if (!is_float(from) && numerics.to_float == Rounding::toward_zero) {
    return to == DType::f64 && bound.definite()
               ? nearest_doubles(bound.integer_in(from))
               : representable(arithmetic.rounded(bound, exact), to);
  }
  switch (numerics.to_float) {
    case Rounding::nearest: return arithmetic.rounded(bound, exact);
    case Rounding::nearest_even:
      bound.low = round_or_overflow(bound.low, to);
      bound.high = round_or_overflow(bound.high, to);
      break;
    case Rounding::toward_zero:
      bound.low = round_toward_zero(bound.low, to);
      bound.high = round_toward_zero(bound.high, to);
      break;
    case Rounding::faithful:
      bound.low = -round_up(-bound.low, to);
      bound.high = round_up(bound.high, to);
      break;
  }
  return arithmetic.in_range(bound);
}

/// `bound` has an infinite end where a conversion to the 8-bit or 4-bit float `type` overflows.
Bound with_overflow(const Bound& bound, DType type, Fp8Overflow mode) {
  const FloatFormat& format = float_format(type);
  if (bound.nan && !format.has_nan) return Bound::anything();
  if (!bound.has_numbers() || bound.magnitude() <= format.max_finite) return bound;
  Bound saturated = bound;
  for (double* const number : {&saturated.value, &saturated.low, &saturated.high})
    *number = std::clamp(*number, -format.max_finite, format.max_finite);
  if (mode == Fp8Overflow::saturates || !format.has_nan) return saturated;
  if (format.has_infinity) return mode == Fp8Overflow::either ? hull(bound, saturated) : bound;
  if (mode == Fp8Overflow::non_finite && bound.low == bound.high)
    return Bound::exactly(std::numeric_limits<double>::quiet_NaN());
  saturated.nan = true;
  return saturated;
}

Bound to_small_float(const Bound& bound, DType from, DType to, const Numerics& numerics) {
  // An infinity that was one before has not overflowed, and may stay.
  const bool may_stay = float_format(to).has_infinity && std::isinf(bound.magnitude()) &&
                        numerics.fp8_overflow == Fp8Overflow::saturates;
  return with_overflow(to_float(bound, from, to, numerics), to,
                       may_stay ? Fp8Overflow::either : numerics.fp8_overflow);
}

/// No rounding is agreed on for e8m0: ONNX's Cast has up, down and nearest. Outside the range it
/// saturates or gives NaN, and it leaves negative numbers undefined.
Bound to_power_of_two(Bound bound) {
  constexpr DType type = DType::e8m0;
  if (!bound.has_numbers()) return bound;
  bound.value = round_to(bound.value, type);
  if (bound.low < 0) return Bound::anything(bound.value);
  const double least = ulp(0, type);
  const double most = float_format(type).max_finite;
  bound.nan = bound.nan || bound.low < least || bound.high > most;
  bound.low = binade(std::clamp(bound.low, least, most));
  bound.high = round_up(std::clamp(bound.high, least, most), type);
  return bound;
}

Bound float_to_integer(const Bound& bound, DType to, const Numerics& numerics) {
  const auto saturated = [&](double number) {
    return std::min(static_cast<WideInt>(round_to(number, to)), max_integer(to));
  };
  Bound result = Bound::exactly_integer(saturated(bound.value));
  if (bound.nan) {
    result = hull(result, Bound::anything());
    return result;
  }
  double low = bound.low;
  double high = bound.high;
  if (numerics.to_integer == Rounding::faithful) {
    low = std::floor(low);
    high = std::ceil(high);
  } else if (numerics.to_integer == Rounding::nearest) {
    low = std::ceil(low - 0.5);
    high = std::floor(high + 0.5);
  }
  result.include(static_cast<double>(saturated(low)));
  result.include(static_cast<double>(saturated(high)));
  return result;
}

Bound integer_to_integer(const Bound& bound, DType from, DType to) {
  Bound result = Bound::exactly_integer(wrap(bound.integer_in(from), to));
  if (bound.definite()) return result;
  if (bound.unpredictable) return hull(result, bound);
  const auto least = static_cast<double>(min_integer(to));
  const auto most = static_cast<double>(max_integer(to));
  const bool fits = bound.low >= least && bound.high <= most;
  result.include(fits ? bound.low : least);
  result.include(fits ? bound.high : most);
  return result;
}

Bound to_bool(const Bound& bound) {
  Bound result = Bound::exactly_integer(bound.value != 0 ? 1 : 0);
  if (bound.contains(0)) result.include(0);
  if (bound.nan || bound.low != 0 || bound.high != 0) result.include(1);
  return bound.unpredictable ? hull(result, bound) : result;
}

}  // namespace

Arithmetic::Arithmetic(DType type, const Numerics& numerics)
    : type_(type),
      numerics_(numerics),
      format_(float_format(is_float(type) ? type : DType::f64)),
      unit_roundoff_(format_.unit_roundoff * (type == DType::f64 ? 2 : 1)) {}

double compounded(double roundoff) {
  // (1 + u)^n - 1 <= e^(nu) - 1 <= nu + (nu)^2 while nu <= 1.
  return roundoff < 0x1p-4 ? roundoff * (1 + roundoff) : std::expm1(roundoff);
}

double Arithmetic::gamma(Int roundings) const {
  return compounded(static_cast<double>(roundings) * unit_roundoff_);
}

double Arithmetic::roundoff_to(DType type) const {
  if (!if_narrower(type)) return unit_roundoff_;
  const bool nearest =
      numerics_.to_float == Rounding::nearest_even || numerics_.to_float == Rounding::nearest;
  return float_format(type).unit_roundoff * (nearest ? 1 : 2);
}

Bound Arithmetic::narrowed(const Bound& bound, DType type) const {
  Bound result = hull(bound, converted(bound, DType::f64, type, numerics_));
  if (!(bound.low < bound.high)) return result;
  for (const double end : {bound.low, bound.high}) {
    if (!std::isfinite(end)) continue;
    const double size = std::abs(end);
    const double error = std::max(roundoff_to(type) * size, std::min(ulp(0, type), size));
    result.include(end - error);
    result.include(end + error);
  }
  return result;
}

Arithmetic Arithmetic::in_steps() const {
  Arithmetic stepwise = *this;
  stepwise.in_steps_ = intermediate().has_value();
  return stepwise;
}

Bound Arithmetic::rounded_once(Bound real, bool exact) const {
  // The usual case in few steps: f32, far from zero and from overflow.
  const double smallest = std::max(real.low, -real.high);
  const double largest = std::max(-real.low, real.high);
  if (type_ == DType::f32 && smallest > 0x1p-125 && smallest <= largest && largest < 0x1p127) {
    if (exact && smallest == largest && static_cast<float>(smallest) == smallest) return real;
    real.low -= binade(real.low) * unit_roundoff_;
    real.high += binade(real.high) * unit_roundoff_;
    return real;
  }
  if (!real.has_numbers()) return real;
  if (!(exact && real.low == real.high && round_to(real.low, type_) == real.low)) {
    const double share = type_ == DType::f64 ? 1 : 0.5;
    // Rounding never changes a sign.
    const double least = real.low >= 0 ? 0 : -infinity;
    const double most = real.high <= 0 ? 0 : infinity;
    if (std::isfinite(real.low))
      real.low = std::max(real.low - share * ulp(real.low, type_), least);
    if (std::isfinite(real.high))
      real.high = std::min(real.high + share * ulp(real.high, type_), most);
  }
  return in_range(real);
}

Bound Arithmetic::reordered(Bound bound, Int roundings) const {
  if (bound.definite() || !bound.has_numbers()) return bound;
  const double relative = gamma(roundings);
  if (std::isfinite(bound.low)) bound.low -= relative * std::abs(bound.low);
  if (std::isfinite(bound.high)) bound.high += relative * std::abs(bound.high);
  return in_range(bound);
}

Bound Arithmetic::in_range(Bound bound) const {
  if (!bound.has_numbers()) return bound;
  if (bound.high > format_.max_finite) bound.high = infinity;
  if (bound.low > format_.max_finite) bound.low = infinity;
  if (bound.low < -format_.max_finite) bound.low = -infinity;
  if (bound.high < -format_.max_finite) bound.high = -infinity;
  // An overflow that cannot be avoided is part of the value.
  if (bound.low == bound.high && std::isinf(bound.low) && !std::isnan(bound.value))
    bound.value = bound.low;
  const bool flushes = numerics_.subnormals != Subnormals::kept;
  if (bound.contains(0) || (flushes && reaches_subnormals(bound, format_))) {
    if (bound.low >= 0) bound.low = -0.0;
    if (bound.high <= 0) bound.high = 0.0;
  }
  return bound;
}

Bound Arithmetic::integer(WideInt value) const {
  const WideInt kept = wrap(value, type_);
  const Bound result = Bound::exactly_integer(kept);
  return kept == value || numerics_.integers_wrap ? result : hull(result, Bound::anything());
}

Bound admitted(Bound operand, DType type, const Numerics& numerics) {
  if (!is_float(type)) return operand;
  if (!numerics.non_finite && !operand.finite()) return Bound::anything(operand.value);
  if (numerics.subnormals == Subnormals::kept || operand.magnitude() == 0 ||
      !reaches_subnormals(operand, float_format(type))) {
    return operand;
  }
  if (numerics.subnormals == Subnormals::unspecified &&
      operand.magnitude() < float_format(type).min_normal) {
    return Bound::anything(operand.value);
  }
  operand.include(-0.0);
  operand.include(0.0);
  return operand;
}

Bound representable(Bound bound, DType type) {
  if (!(bound.low < bound.high)) return bound;
  const double low = round_up(bound.low, type);
  const double high = -round_up(-bound.high, type);
  if (low > high) return bound;
  bound.low = low;
  bound.high = high;
  if (!std::isnan(bound.value)) bound.value = std::clamp(round_to(bound.value, type), low, high);
  return bound;
}

Bound converted(const Bound& bound, DType from, DType to, const Numerics& numerics) {
  if (from == to) return bound;
  if (to == DType::e8m0) return to_power_of_two(bound);
  if (is_float(to) && is_storage_only(to)) return to_small_float(bound, from, to, numerics);
  if (is_float(to)) return to_float(bound, from, to, numerics);
  if (to == DType::boolean) return to_bool(bound);
  return is_float(from) ? float_to_integer(bound, to, numerics)
                        : integer_to_integer(bound, from, to);
}

BoundTensor converted(BoundTensor tensor, DType to, const Numerics& numerics) {
  if (tensor.type.dtype == to) return tensor;
  for (Bound& bound : tensor.elements) bound = converted(bound, tensor.type.dtype, to, numerics);
  tensor.type.dtype = to;
  return tensor;
}

}  // namespace tensorcheck
