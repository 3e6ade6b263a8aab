#include "reference/bounds/special_functions.h"

#include <array>
#include <cmath>
#include <numbers>

#include "reference/bounds/bound.h"

namespace tensorcheck {
namespace {

/// Newton's method. log(erfc(x)) is concave, so it converges from above the root, where the start
/// lies: erfc(x) <= e^(-x^2).
double inverse_erf(double y) {
  const long double size = std::abs(y);
  if (!(size < 1)) return size == 1 ? y * infinity : std::nan("");
  constexpr long double slope_at_zero = 2 * std::numbers::inv_sqrtpi_v<long double>;
  const long double target = std::log1p(-size);
  long double x = size < 0x1p-4 ? size / slope_at_zero : std::sqrt(-target);
  for (int step = 0; step < 7; ++step) {
    const long double logarithm = x < 1 ? std::log1p(-std::erf(x)) : std::log(std::erfc(x));
    x += (logarithm - target) * std::exp(logarithm + x * x) / slope_at_zero;
  }
  return std::copysign(static_cast<double>(x), y);
}

double log_gamma(double x) {
  int sign = 0;  // std::lgamma writes it to a global.
  return lgamma_r(x, &sign);
}

}  // namespace

const SpecialFunction& special_function(UnaryFunction function) {
  // The errors are those of "ULP Values for Math Instructions - Full Profile" in OpenCL's SPIR-V
  // environment specification. It has none for erfinv and lgamma; theirs are from the table of
  // mathematical functions in the CUDA C++ Programming Guide.
  static constexpr std::array<SpecialFunction, 17> table{{
      {[](double x) { return std::asin(x); }, -1, 1, 4},
      {[](double x) { return std::acos(x); }, -1, 1, 4},
      {[](double x) { return std::atan(x); }, -infinity, infinity, 5},
      {[](double x) { return std::asinh(x); }, -infinity, infinity, 4},
      {[](double x) { return std::acosh(x); }, 1, infinity, 4},
      {[](double x) { return std::atanh(x); }, -1, 1, 5},
      {[](double x) { return std::erfc(x); }, -infinity, infinity, 16},
      {inverse_erf, -1, 1, 2},
      {log_gamma, -infinity, infinity, 6},
      {[](double x) { return std::exp2(x); }, -infinity, infinity, 3},
      {[](double x) { return std::expm1(x); }, -infinity, infinity, 3},
      {[](double x) { return std::log2(x); }, -0.0, infinity, 3},
      {[](double x) { return std::log10(x); }, -0.0, infinity, 3},
      {[](double x) { return std::log1p(x); }, -1, infinity, 2},
      {[](double x) { return std::cbrt(x); }, -infinity, infinity, 2},
      {[](double x) { return std::sinh(x); }, -infinity, infinity, 4},
      {[](double x) { return std::cosh(x); }, -infinity, infinity, 4},
  }};
  return table.at(static_cast<std::size_t>(function) -
                  static_cast<std::size_t>(UnaryFunction::asin));
}

}  // namespace tensorcheck
