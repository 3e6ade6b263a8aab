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

std::vector<DType> arithmetic_types() {
  std::vector<DType> types = every<DType>();
  std::erase_if(types, is_storage_only);
  return types;
}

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

double round_significand(double value, DType type) {
  if (!std::isfinite(value)) return value;
  const double spacing = ulp(value, type);
  return std::nearbyint(value / spacing) * spacing;
}

double round_to(double value, DType type) {
  if (type == DType::f64) return value;
  if (type == DType::f32) return static_cast<float>(value);
  if (!is_float(type)) {
    if (std::isnan(value)) return 0;
    return std::clamp(std::nearbyint(value), static_cast<double>(min_integer(type)),
                      static_cast<double>(max_integer(type)));
  }
  const FloatFormat& format = float_format(type);
  if (std::isnan(value)) return format.has_nan ? value : 0;
  if (!format.has_sign) value = std::max(std::abs(value), ulp(0, type));
  const double rounded = round_significand(value, type);
  if (std::abs(rounded) <= format.max_finite) return rounded;
  return std::copysign(format.has_infinity ? infinity : format.max_finite, value);
}

std::uint16_t encode_float(double value, DType type) {
  const FloatFormat& format = float_format(type);
  value = round_to(value, type);
  if (!format.has_sign) return std::isnan(value) ? 0xFF : exponent_of(value) - format.min_exponent;
  const int fraction_bits = format.precision - 1;
  const unsigned unsigned_bits = (1U << (bit_width(type) - 1)) - 1;
  const unsigned sign = std::signbit(value) ? unsigned_bits + 1 : 0;
  const unsigned infinite = unsigned_bits >> fraction_bits << fraction_bits;
  if (std::isnan(value))
    return sign | (format.has_infinity ? infinite | 1U << (fraction_bits - 1) : unsigned_bits);
  const double magnitude = std::abs(value);
  if (std::isinf(magnitude)) return sign | infinite;
  // The hidden bit of a normal number carries into the exponent field, which supplies its bias.
  const int binade = std::max(exponent_of(magnitude) - format.min_exponent, 0);
  const auto significand = static_cast<unsigned>(magnitude / ulp(magnitude, type));
  return sign | ((binade << fraction_bits) + significand);
}

double decode_float(std::uint16_t bits, DType type) {
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  const FloatFormat& format = float_format(type);
  if (!format.has_sign)
    return bits == 0xFF ? not_a_number : power_of_two(bits + format.min_exponent);
  const int fraction_bits = format.precision - 1;
  const int sign = 1 << (bit_width(type) - 1);
  const int exponent = (bits & (sign - 1)) >> fraction_bits;
  const int fraction = bits & ((1 << fraction_bits) - 1);
  const int significand = exponent == 0 ? fraction : fraction + (1 << fraction_bits);
  double magnitude =
      significand * power_of_two(std::max(exponent, 1) - 1 + format.min_exponent - fraction_bits);
  if (magnitude > format.max_finite) magnitude = fraction == 0 ? infinity : not_a_number;
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

}  // namespace tensorcheck
