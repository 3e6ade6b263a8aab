#include "reference/fast/inner/conversion.h"

#include <cmath>

#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {
namespace {

/// Rounds the ends to a float type that is narrower than f32.
class FloatRounding {
 public:
  FloatRounding(DType type, const Numerics& numerics) {
    const FloatFormat& format = float_format(type);
    min_normal_ = std::ldexp(1.0, format.min_exponent);
    spacing_at_one_ = 2 * format.unit_roundoff;
    largest_ = format.max_finite;
    const bool gives_non_finite =
        !is_storage_only(type) ||
        (format.has_nan && numerics.fp8_overflow == Fp8Overflow::non_finite);
    const double non_finite = format.has_infinity ? infinity : std::nan("");
    of_infinity_ = gives_non_finite || format.has_infinity ? non_finite : largest_;
    truncates_ = numerics.to_float == Rounding::toward_zero ? 1 : 0;
    is_faithful_ = numerics.to_float == Rounding::faithful ? 1 : 0;
    of_overflow_ = gives_non_finite && truncates_ == 0 ? non_finite : largest_;
  }

  Ends operator()(Ends x) const { return {rounded_end(x.low, -1), rounded_end(x.high, 1)}; }

 private:
  double rounded_end(double x, double outward) const {
    const double spacing = greater(binade(x), min_normal_) * spacing_at_one_;
    // Beside this, f64 has just that spacing.
    const double large = 0x1.8p52 * spacing;
    const double nearest = x + large - large;
    const double direction = is_faithful_ * outward - truncates_ * std::copysign(1.0, x);
    const double y = (x - nearest) * direction > 0 ? nearest + direction * spacing : nearest;
    const double beyond = std::copysign(is_finite(x) ? of_overflow_ : of_infinity_, x);
    return x != x ? x : std::abs(y) <= largest_ ? y : beyond;
  }

  double min_normal_;
  double spacing_at_one_;
  double largest_;
  double of_overflow_;
  double of_infinity_;
  double truncates_;
  double is_faithful_;
};

Inner as_floats(const Inner& x, DType type) {
  return flushed(mapped(x, FloatRounding(type, x.arithmetic().numerics())), type);
}

Inner as_integers(const Inner& x, DType type) {
  const Numerics& numerics = x.arithmetic().numerics();
  const auto least = static_cast<double>(min_integer(type));
  const auto most = static_cast<double>(max_integer(type));
  const double spacing = ulp(most, DType::f32);
  const double highest_low =
      numerics.saturates_as_float ? std::floor(most / spacing) * spacing : most;
  const double is_faithful = numerics.to_integer == Rounding::faithful ? 1 : 0;
  return mapped(x, [=](Ends ends) {
    const double low = is_faithful != 0 ? std::floor(ends.low) : std::nearbyint(ends.low);
    const double high = is_faithful != 0 ? std::ceil(ends.high) : std::nearbyint(ends.high);
    return Ends{low != low ? unpredictable_end : lesser(greater(low, least), highest_low),
                high != high ? unpredictable_end : lesser(greater(high, least), most)};
  });
}

template <class Predicate>
bool has_an_end(const Inner& x, const Predicate& holds) {
  const auto has = [&](const Numbers& end) {
    return count_where(end.size(), [=, from = end.data()](Int i) { return holds(from[i]); }) > 0;
  };
  return has(x.low()) || (!x.is_point() && has(x.high()));
}

}  // namespace

bool has_inner_conversion(DType type) { return bit_width(type) <= 32 && type != DType::e8m0; }

Inner flushed(const Inner& x, DType type) {
  if (x.arithmetic().numerics().subnormals == Subnormals::kept) return x;
  const auto is_subnormal = [least = float_format(type).min_normal](double end) {
    return (std::abs(end) < least) & (end != 0);
  };
  if (!has_an_end(x, is_subnormal)) return x;
  return mapped(x, [=](Ends ends) {
    return Ends{is_subnormal(ends.low) ? lesser(ends.low, 0) : ends.low,
                is_subnormal(ends.high) ? greater(ends.high, 0) : ends.high};
  });
}

Inner without_non_finite(const Inner& x) {
  if (!has_an_end(x, [](double end) { return !is_finite(end); })) return x;
  const auto ends = x.view();
  const auto given_up = [&](const Numbers& end) {
    return tabulated(x.shape(), [=, from = end.data()](Int i) {
      const double own = from[i];
      return (is_finite(ends.low[i]) & is_finite(ends.high[i])) ? own : unpredictable_end;
    });
  };
  return x.each_end(given_up);
}

Inner admitted(const Inner& x, DType type, const Numerics& numerics) {
  if (!is_float(type)) return x;
  return flushed(numerics.non_finite ? x : without_non_finite(x), type);
}

Inner narrowed(const Inner& x, DType type) {
  const double relative = x.arithmetic().roundoff_to(type);
  const double underflow = ulp(0, type);
  return mapped(x, as_floats(x, type), [=](Ends wide, Ends narrow) {
    const double size = least_size(wide);
    const double error = wide.is_wide() ? greater(relative * size, lesser(underflow, size)) : 0;
    return spanning(narrow, widened(wide, error));
  });
}

Inner between_steps(const Inner& x) {
  const std::optional<DType> type = x.arithmetic().intermediate();
  return type ? narrowed(x, *type) : x;
}

Inner loaded(const Tensor& tensor, const Box& box, const Arithmetic& arithmetic) {
  const Inner x(
      numbers_in(tensor, box,
                 arithmetic.numerics().non_finite ? NonFinite::kept : NonFinite::unpredictable),
      arithmetic);
  if (is_float(tensor.dtype())) return flushed(x, tensor.dtype());
  return bit_width(tensor.dtype()) > 16 ? rounded(x) : x;
}

Inner stored(const Inner& x, DType type) {
  if (type == DType::f32) return x;
  if (type == DType::boolean)
    return mapped(
        x, [](Ends ends) { return spanning(ends.low != 0 ? 1 : 0, ends.high != 0 ? 1 : 0); });
  if (!is_float(type)) return as_integers(x, type);
  if (x.arithmetic().numerics().non_finite || float_format(type).has_infinity)
    return as_floats(x, type);
  // The NaN of an overflow is a result like any other.
  return mapped(x, as_floats(x, type), [](Ends wide, Ends narrow) {
    const bool is_nan = std::isunordered(wide.low, wide.high);
    return Ends{is_nan ? unpredictable_end : narrow.low, narrow.high};
  });
}

}  // namespace tensorcheck::fast
