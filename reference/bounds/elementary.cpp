// The error of each function is the one that TOSA 1.0.1 allows under "Precision Requirements".
// Kernel libraries publish none, so they are held to the same, with the differences derived below.

#include "reference/bounds/elementary.h"

#include <algorithm>
#include <numbers>

namespace tensorcheck {
namespace {

/// A function's absolute error at argument `x`, where its value is `r`.
using Error = double (*)(double x, double r, const Arithmetic& arithmetic);

bool is_library(const Arithmetic& arithmetic) {
  return arithmetic.numerics().accuracy == Accuracy::library;
}

/// TOSA's calcAbsErrorBound: `units` of relative error in `r`, but at least `floor` absolute units.
double relative_error(double r, double units, double floor, const Arithmetic& arithmetic) {
  const double scale = std::max(std::abs(r), arithmetic.format().min_normal);
  return 2 * arithmetic.unit_roundoff() * std::max(units * scale, floor);
}

double ulps(double r, double count, const Arithmetic& arithmetic) {
  // The C library's own f64 functions are taken to be within 2 ulp.
  return (count + (arithmetic.type() == DType::f64 ? 2 : 0)) * ulp(r, arithmetic.type());
}

/// The range reduction of exp turns the rounding of x into 2|x| units of the result.
double exp_units(double x, const Arithmetic& arithmetic) {
  return (arithmetic.format().precision >= 24 ? 3 : 1) + 2 * std::abs(x);
}

/// Past |x| = 20, e^-|x| is below f32's unit roundoff, so its error no longer reaches a function
/// that saturates. TOSA's bounds go on growing there; a library's are held at that point.
double saturating(double x, const Arithmetic& arithmetic) {
  return is_library(arithmetic) ? std::min(std::abs(x), 20.0) : std::abs(x);
}

double exp_error(double x, double r, const Arithmetic& arithmetic) {
  // A vector exp builds 2^(n-1) in the exponent field, so that 2^128 cannot arise, and doubles the
  // result. That gives zero for n <= -126, which is up to 2^-125.5: under two smallest normals.
  const double underflow = is_library(arithmetic) ? 2 * arithmetic.format().min_normal : 0;
  return relative_error(r, exp_units(r == 0 ? 0 : x, arithmetic), 0, arithmetic) + underflow;
}

double log_error(double, double r, const Arithmetic& arithmetic) {
  // With the bias, a product and a table entry are each rounded near 127 ln 2 = 88, and the
  // rounding of ln 2 itself (under 2^-28) counts 127 times.
  const double bias = arithmetic.numerics().biased_log ? ulp(88, DType::f32) + 127 * 0x1p-28 : 0;
  return relative_error(r, 5, 0.5, arithmetic) + bias;
}

double tanh_error(double x, double r, const Arithmetic& arithmetic) {
  return relative_error(r, 4 * exp_units(saturating(x, arithmetic), arithmetic), 0.5, arithmetic);
}

double sigmoid_error(double x, double r, const Arithmetic& arithmetic) {
  if (!is_library(arithmetic)) return relative_error(r, 2 * (1 + std::abs(x)), 0, arithmetic);
  // 1 / (1 + e^-x): the error of exp, and two more roundings.
  return exp_error(x < 0 ? x : saturating(x, arithmetic), r, arithmetic) +
         relative_error(r, 1, 0, arithmetic);
}

double softplus_error(double x, double r, const Arithmetic& arithmetic) {
  // Kernels factor a power of two out of 1 + e^x, which amounts to x + log(1 + e^-x). The
  // logarithm there is near max(|x|, r) and cancels against x, and exp's relative error becomes an
  // absolute one. Once e^x has underflowed there is nothing to factor.
  const double reach =
      std::max(std::min(std::abs(x), -std::log(arithmetic.format().min_normal)), r);
  return log_error(x, reach, arithmetic) + relative_exp_error(reach, arithmetic);
}

double erf_error(double, double r, const Arithmetic& arithmetic) {
  if (!is_library(arithmetic)) return ulps(r, 5, arithmetic);
  // The usual f32 method is 1 - p(t) e^(-x^2), Abramowitz and Stegun 7.1.26. It is within 1.5e-7,
  // and its roundings happen near 1 however small the result is.
  return ulps(1, 5, arithmetic) + (arithmetic.type() == DType::f64 ? 0 : 1.5e-7);
}

/// r = e^(p log b): the error of the exponent becomes a relative one.
double pow_error(double p, double r, const Arithmetic& arithmetic) {
  if (!std::isfinite(r) || r == 0) return 0;
  const double exponent = std::abs(std::log(std::abs(r)));
  if (is_library(arithmetic)) return relative_error(r, 2 * (1 + exponent), 0, arithmetic);
  if (p == 0) return 0;
  const double exponent_error = relative_error(exponent, 5.5, std::abs(0.55 * p), arithmetic);
  return std::abs(r) * std::expm1(exponent_error) +
         relative_error(r, exp_units(exponent + exponent_error, arithmetic), 0, arithmetic);
}

Real finished(const Real& result) {
  return result.with(result.arithmetic().after_step(with_declared_error(result).bound()));
}

/// tanh and erf are commonly one less a multiple of an exponential, whose relative error is then
/// one of that difference from 1.
Real through_exp(const Real& result) {
  const double error = result.arithmetic().numerics().relative_error;
  const double least = std::max({result.bound().low, -result.bound().high, 0.0});
  return result.with(widened(result.bound(), error * std::max(1 - least, 0.0)));
}

/// The image of `x` under a monotonic function, each end moved out by the error there.
Real approximate(const Real& x, double (*function)(double), Error error) {
  const Bound& argument = x.bound();
  Bound result = argument;
  result.value = function(argument.value);
  if (!argument.has_numbers()) return x.with(result);
  result.low = infinity;
  result.high = -infinity;
  // rsqrt jumps between the two zeros.
  const bool spans_zeros = std::signbit(argument.low) && !std::signbit(argument.high);
  for (const double end : {argument.low, argument.high, spans_zeros ? 0.0 : argument.high}) {
    const double r = function(end);
    // At an infinite argument the function takes its limit, with the error of a small one.
    const double slack = std::isfinite(r) ? error(std::isinf(end) ? 0 : end, r, x.arithmetic()) : 0;
    result.include(r - slack);
    result.include(r + slack);
  }
  return finished(x.with(result));
}

/// As `approximate`, for a function that is NaN below zero.
Real approximate_from_zero(const Real& x, double (*function)(double), Error error) {
  Bound argument = x.bound();
  if (argument.low < 0) {
    argument.nan = true;
    argument.low = argument.high < 0 ? infinity : -0.0;
    if (argument.high < 0) argument.high = -infinity;
  }
  return approximate(x.with(argument), function, error);
}

/// sin or cos, whose slope is at most 1, with TOSA's error of `units` times 2^(-p/2).
Real sinusoid(const Real& x, double (*function)(double), double units) {
  const Bound& argument = x.bound();
  Bound result = Bound::exactly(function(argument.value));
  result.unpredictable = argument.unpredictable;
  result.nan = result.nan || !argument.finite();
  if (argument.magnitude() == infinity) {
    if (argument.low < argument.high) result = hull(result, {.low = -infinity, .high = infinity});
    return x.with(result);
  }
  const FloatFormat& format = x.arithmetic().format();
  // Taking whole turns out of x rounds 2 pi and its multiple. The polynomial for the rest has
  // values of up to 1, and gets four units in their last place.
  const double error = x.arithmetic().numerics().close_sinusoids
                           ? format.unit_roundoff * (2 * argument.magnitude() + 8)
                           : std::max(units * std::sqrt(2 * format.unit_roundoff),
                                      std::numbers::pi * format.min_normal);
  if (!result.has_numbers()) return x.with(hull(result, {.low = -infinity, .high = infinity}));
  return finished(x.with(widened(result, argument.radius() + error)));
}

}  // namespace

double relative_exp_error(double distance, const Arithmetic& arithmetic) {
  return relative_error(1, exp_units(distance, arithmetic), 0, arithmetic) +
         arithmetic.numerics().relative_error;
}

Real with_declared_error(const Real& result) {
  const Numerics& numerics = result.arithmetic().numerics();
  Bound bound = widened(result.bound(), numerics.absolute_error);
  if (numerics.relative_error > 0) {
    if (std::isfinite(bound.low)) bound.low -= numerics.relative_error * std::abs(bound.low);
    if (std::isfinite(bound.high)) bound.high += numerics.relative_error * std::abs(bound.high);
  }
  return result.with(result.arithmetic().in_range(bound));
}

Real exp(const Real& x) {
  return approximate(x, [](double v) { return std::exp(v); }, exp_error);
}

Real log(const Real& x) {
  return approximate_from_zero(x, [](double v) { return std::log(v); }, log_error);
}

Real sqrt(const Real& x) {
  // x * rsqrt(x) is common: the 2 ulp of rsqrt, up to 4 u, and one rounding.
  return approximate_from_zero(
      x, [](double v) { return std::sqrt(v); },
      [](double, double r, const Arithmetic& a) {
        return r == 0 ? 0 : relative_error(r, 2.5, 0, a);
      });
}

Real rsqrt(const Real& x) {
  return approximate_from_zero(
      x, [](double v) { return 1 / std::sqrt(v); },
      [](double, double r, const Arithmetic& a) { return ulps(r, 2, a); });
}

Real reciprocal(const Real& x) {
  // TOSA allows 1 ulp: a rounding more than a division has, or two where the division was exact.
  const Bound ratio = (1 / x).bound();
  const Bound once = x.arithmetic().rounded(ratio);
  return with_declared_error(
      x.with(ratio.definite() && ratio.low != 0 ? x.arithmetic().rounded(once) : once));
}

Real pow(const Real& x, const Real& y) {
  const Bound& base = x.bound();
  const Bound& power = y.bound();
  Bound result{.value = std::pow(base.value, power.value), .low = infinity, .high = -infinity};
  result.unpredictable = base.unpredictable || power.unpredictable;
  const bool in_tosa_domain =
      base.finite() && power.finite() && base.low >= 0 && (base.low > 0 || power.low > 0);
  if (!is_library(x.arithmetic()) && !in_tosa_domain) return x.with(Bound::anything(result.value));
  const auto include = [&](double b, double p) {
    const double r = std::pow(b, p);
    const double slack = pow_error(p, r, x.arithmetic());
    result.include(r - slack);
    result.include(r + slack);
  };
  // The extremes lie at the ends, or where the base crosses 0 or 1 or the power crosses 0.
  const double nan = std::nan("");
  for (const double b : {base.low, base.high, -0.0, 0.0, 1.0, nan}) {
    for (const double p : {power.low, power.high, 0.0, nan}) {
      const bool zero_inside =
          b != 0 || std::signbit(b) == std::signbit(std::signbit(b) ? base.low : base.high);
      if ((std::isnan(b) ? base.nan : base.contains(b) && zero_inside) &&
          (std::isnan(p) ? power.nan : power.contains(p))) {
        include(b, p);
      }
    }
  }
  if (base.low < 0 && power.low < power.high)
    result = hull(result, {.low = -infinity, .high = infinity, .nan = true});
  result.nan = result.nan || result.unpredictable;
  return finished(x.with(result));
}

Real tanh(const Real& x) {
  return through_exp(approximate(x, [](double v) { return std::tanh(v); }, tanh_error));
}

Real sigmoid(const Real& x) {
  return approximate(x, [](double v) { return 1 / (1 + std::exp(-v)); }, sigmoid_error);
}

Real softplus(const Real& x) {
  return approximate(
      x, [](double v) { return std::max(v, 0.0) + std::log1p(std::exp(-std::abs(v))); },
      softplus_error);
}

Real erf(const Real& x) {
  return through_exp(approximate(x, [](double v) { return std::erf(v); }, erf_error));
}

Real sin(const Real& x) {
  return sinusoid(x, [](double v) { return std::sin(v); }, 2 * x.bound().magnitude());
}

Real cos(const Real& x) {
  return sinusoid(x, [](double v) { return std::cos(v); }, 1 + x.bound().magnitude());
}

}  // namespace tensorcheck
