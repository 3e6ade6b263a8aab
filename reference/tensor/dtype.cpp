#include "reference/tensor/dtype.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tensorcheck {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int double_bias = 1023;
constexpr int double_fraction_bits = 52;

int exponent_of(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return static_cast<int>((bits >> double_fraction_bits) & 0x7FF) - double_bias;
}

double power_of_two(int exponent) {
  if (exponent <= -double_bias) return std::ldexp(1.0, exponent);
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + double_bias)
                               << double_fraction_bits);
}

}  // namespace

static_assert(std::ranges::all_of(element_types,
                                  [](const ElementType& row) {
                                    return &row_of(row.dtype) == &row;
                                  }),
              "the rows follow the enumerators");

WideInt min_integer(DType type) {
  return is_signed_integer(type) ? -(WideInt{1} << (bit_width(type) - 1)) : 0;
}

WideInt max_integer(DType type) { return min_integer(type) + (WideInt{1} << bit_width(type)) - 1; }

WideInt wrap(WideInt value, DType type) {
  const WideInt modulus = WideInt{1} << bit_width(type);
  const WideInt low_bits = value & (modulus - 1);
  return low_bits > max_integer(type) ? low_bits - modulus : low_bits;
}

double ulp(double value, DType type) {
  const FloatFormat& format = float_format(type);
  const int exponent = std::clamp(exponent_of(value), format.min_exponent, double_bias);
  return power_of_two(exponent - format.precision + 1);
}

double round_to(double value, DType type) {
  if (type == DType::f64) return value;
  if (type == DType::f32) return static_cast<float>(value);
  if (!is_float(type)) {
    if (std::isnan(value)) return 0;
    return std::clamp(std::nearbyint(value), static_cast<double>(min_integer(type)),
                      static_cast<double>(max_integer(type)));
  }
  if (!std::isfinite(value)) return value;
  const double spacing = ulp(value, type);
  const double rounded = std::nearbyint(value / spacing) * spacing;
  return std::abs(rounded) > float_format(type).max_finite ? std::copysign(infinity, value)
                                                           : rounded;
}

std::uint16_t encode_half(double value, DType type) {
  const FloatFormat& format = float_format(type);
  const int fraction_bits = format.precision - 1;
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  const unsigned infinite = 0x7FFFU >> fraction_bits << fraction_bits;
  if (std::isnan(value)) return sign | infinite | 1U << (fraction_bits - 1);
  const double magnitude = std::abs(round_to(value, type));
  if (std::isinf(magnitude)) return sign | infinite;
  // The hidden bit of a normal number carries into the exponent field, which supplies its bias.
  const int binade = std::max(exponent_of(magnitude) - format.min_exponent, 0);
  const auto significand = static_cast<unsigned>(magnitude / ulp(magnitude, type));
  return sign | ((binade << fraction_bits) + significand);
}

double decode_half(std::uint16_t bits, DType type) {
  const FloatFormat& format = float_format(type);
  const int fraction_bits = format.precision - 1;
  const int exponent = (bits & 0x7FFF) >> fraction_bits;
  const int fraction = bits & ((1 << fraction_bits) - 1);
  double magnitude = 0;
  if (exponent == 0x7FFF >> fraction_bits) {
    magnitude = fraction == 0 ? infinity : std::numeric_limits<double>::quiet_NaN();
  } else {
    const int significand = exponent == 0 ? fraction : fraction + (1 << fraction_bits);
    magnitude =
        significand * power_of_two(std::max(exponent, 1) - 1 + format.min_exponent - fraction_bits);
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace tensorcheck
