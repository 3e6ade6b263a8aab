#include "support/set_elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/vector_code.h"

namespace tensorcheck {
namespace {

template <class Stored, class Convert>
void store_all(std::span<const double> values, std::byte* __restrict to, Convert convert) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto stored = static_cast<Stored>(convert(values[i]));
    std::memcpy(to + i * sizeof stored, &stored, sizeof stored);
  }
}

template <class Integer>
void store_integers(std::span<const double> values, std::byte* to,
                    double least = std::numeric_limits<Integer>::min(),
                    double most = std::numeric_limits<Integer>::max()) {
  store_all<Integer>(values, to, [=](double value) {
    const double number = std::isnan(value) ? 0 : value;
    return static_cast<std::int32_t>(std::nearbyint(std::clamp(number, least, most)));
  });
}

/// `encode_float` without a branch, for a type that has a sign.
template <class Stored>
void store_small_floats(std::span<const double> values, DType type, std::byte* to) {
  constexpr int double_fraction_bits = 52;
  constexpr std::uint64_t exponent_bits = std::uint64_t{0x7FF} << double_fraction_bits;
  const FloatFormat& format = float_format(type);
  const int dropped_bits = double_fraction_bits - (format.precision - 1);
  const double least_normal = std::ldexp(1.0, format.min_exponent);
  // An infinity has the code that the next power of two would have.
  const double top = format.max_finite + (format.has_infinity ? ulp(format.max_finite, type) : 0);
  const int sign_position = bit_width(type) - 1;
  const std::uint64_t nan_code = encode_float(NAN, type);
  const std::uint64_t sign_of_nan = format.has_nan ? 1 : 0;
  store_all<Stored>(values, to, [=](double value) {
    const double magnitude = std::abs(value) < top ? std::abs(value) : top;
    const std::uint64_t binade =
        std::bit_cast<std::uint64_t>(std::max(magnitude, least_normal)) & exponent_bits;
    // Doubles next to this have the spacing of the type, so the sum rounds and counts in its units.
    const std::uint64_t offset =
        binade + (static_cast<std::uint64_t>(dropped_bits) << double_fraction_bits);
    const std::uint64_t significand =
        std::bit_cast<std::uint64_t>(magnitude + std::bit_cast<double>(offset)) - offset;
    const std::uint64_t code =
        ((binade - std::bit_cast<std::uint64_t>(least_normal)) >> dropped_bits) + significand;
    const std::uint64_t sign = std::bit_cast<std::uint64_t>(value) >> 63;
    return std::isnan(value) ? nan_code | (sign & sign_of_nan) << sign_position
                             : code | sign << sign_position;
  });
}

bool store_quickly(std::span<const double> values, DType dtype, std::byte* to) {
  switch (dtype) {
    case DType::f32: store_all<float>(values, to, [](double value) { return value; }); return true;
    case DType::s4: store_integers<std::int8_t>(values, to, -8, 7); return true;
    case DType::u4: store_integers<std::uint8_t>(values, to, 0, 15); return true;
    case DType::s8: store_integers<std::int8_t>(values, to); return true;
    case DType::u8: store_integers<std::uint8_t>(values, to); return true;
    case DType::s32: store_integers<std::int32_t>(values, to); return true;
    case DType::f16:
    case DType::bf16: store_small_floats<std::uint16_t>(values, dtype, to); return true;
    case DType::f8_e4m3:
    case DType::f8_e5m2:
    case DType::f4_e2m1: store_small_floats<std::uint8_t>(values, dtype, to); return true;
    default: return false;
  }
}

}  // namespace

void set_elements(Tensor& tensor, Int first, std::span<const double> values) {
  if (vectorized<store_quickly>(values, tensor.dtype(),
                                tensor.bytes().data() + first * byte_size(tensor.dtype())))
    return;
  for (const double value : values) tensor.set(first++, value);
}

}  // namespace tensorcheck
