#pragma once

// One element of an inner bound, in code without branches.

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "reference/bounds/arithmetic.h"

// Here and in the loops that use this, & and | join conditions, since && and || would branch.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif

namespace tensorcheck::fast {

/// Two results that the reference allows, and so it allows all numbers between them. NaN says that
/// it allows NaN. They are mostly in order, but nothing rests on that.
///
/// The reference's bounds hold whatever follows from allowed operands. So an operation may pick any
/// of those, compute with them, and move the result by no more than the error that it is allowed.
struct Ends {
  double low;
  double high;

  /// Then the reference's bound is not definite.
  bool is_wide() const { return low < high; }
};

/// The share of an allowed error that is used. The rest covers the errors of the short cut itself,
/// and those of the reference: a few roundings of 2^-53 for each one of 2^-24.
inline constexpr double usable_share = 1 - 0x1p-20;
/// The same for the error of a function, which is 2^-23 at least, beside `vector_math_error`.
inline constexpr double usable_share_of_function = 1 - 0x1p-8;

inline constexpr double f32_roundoff = float_format(DType::f32).unit_roundoff;
inline constexpr double f32_min_normal = float_format(DType::f32).min_normal;
inline constexpr double f32_max = float_format(DType::f32).max_finite;

/// A NaN that says that the element is unpredictable. Arithmetic passes its payload on to what
/// rests on it, as the reference passes on its flag, or else gives the plain NaN, which says less.
inline constexpr double unpredictable_end = std::bit_cast<double>(0x7FFC'0000'0000'0000);

inline bool is_unpredictable(double end) {
  return std::bit_cast<std::uint64_t>(std::abs(end)) ==
         std::bit_cast<std::uint64_t>(unpredictable_end);
}

inline bool is_finite(double x) { return std::abs(x) < infinity; }
// Beside NaN, these give either operand.
inline double lesser(double a, double b) { return a < b ? a : b; }
inline double greater(double a, double b) { return a > b ? a : b; }

inline Ends spanning(double a, double b) { return {lesser(a, b), greater(b, a)}; }
inline Ends spanning(Ends a, Ends b) { return {lesser(a.low, b.low), greater(a.high, b.high)}; }
/// By what is usable of `error`. An infinity or NaN stays if that is finite.
inline Ends widened(Ends x, double error) {
  return {x.low - usable_share * error, x.high + usable_share * error};
}

/// At most the magnitude of either end, and 0 unless both are finite.
inline double least_size(Ends x) {
  return (is_finite(x.low) & is_finite(x.high)) ? lesser(std::abs(x.low), std::abs(x.high)) : 0;
}
inline double middle(Ends x) { return is_finite(x.high - x.low) ? (x.low + x.high) / 2 : x.low; }
inline double radius(Ends x) {
  return is_finite(x.high - x.low) ? std::abs(x.high - x.low) / 2 : 0;
}

/// As `grid_of`; of no meaning unless `x` is finite.
inline double lowest_bit(double x) {
  const double size = std::abs(x);
  const auto bits = std::bit_cast<std::uint64_t>(size);
  const double rest = size == binade(size) ? 0 : std::bit_cast<double>(bits & (bits - 1));
  return size == 0 ? infinity : size - rest;
}

/// As `Arithmetic::in_range` of f32.
inline Ends in_range(Ends x) {
  const auto overflowed = [](double end) { return std::abs(end) > f32_max ? end * infinity : end; };
  return {overflowed(x.low), overflowed(x.high)};
}

/// After one rounding to f32. The nearest float is always allowed. So is half an ulp, which is at
/// least u |x| / 2, unless the result may be exact or has overflowed.
inline Ends rounded(Ends x) {
  constexpr double relative = usable_share * f32_roundoff / 2;
  const double near_low = static_cast<float>(x.low);
  const double near_high = static_cast<float>(x.high);
  const double low = lesser(x.low - relative * std::abs(x.low), near_low);
  const double high = greater(x.high + relative * std::abs(x.high), near_high);
  const bool inexact = x.is_wide() | (near_low < x.low) | (near_low > x.low);
  return {(inexact & (near_low < infinity)) ? low : near_low,
          (inexact & (near_high > -infinity)) ? high : near_high};
}

/// Of an operation whose extremes lie at the ends of its operands.
template <class Operation>
Ends over_corners(Ends a, Ends b, Operation operation) {
  return spanning(spanning(operation(a.low, b.low), operation(a.high, b.high)),
                  spanning(operation(a.low, b.high), operation(a.high, b.low)));
}

/// NaN where an infinite factor meets a zero between the other's ends, which no corner shows. Else
/// -0, which adds nothing.
inline double hidden_nan(Ends a, Ends b) {
  const auto meets_zero = [](Ends x, Ends other) {
    return ((std::abs(x.high) == infinity) & (other.low < 0) & (other.high > 0)) ? std::nan("")
                                                                                 : -0.0;
  };
  return meets_zero(a, b) + meets_zero(b, a);
}

// The ways to combine numbers.

struct Plus {
  static constexpr double neutral = 0;
  double operator()(double a, double b) const { return a + b; }
};
/// It propagates NaN.
struct Greatest {
  static constexpr double neutral = -infinity;
  double operator()(double a, double b) const { return a != a ? a : greater(a, b); }
};
/// It passes over NaN.
struct GreatestNumber {
  static constexpr double neutral = std::numeric_limits<double>::quiet_NaN();
  double operator()(double a, double b) const { return b != b ? a : greater(a, b); }
};
/// For sizes, which are neither negative nor NaN.
struct Most {
  static constexpr double neutral = 0;
  double operator()(double a, double b) const { return greater(a, b); }
};
struct Least {
  static constexpr double neutral = infinity;
  double operator()(double a, double b) const { return lesser(a, b); }
};

}  // namespace tensorcheck::fast
