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

/// Right for zero, and for numbers that are normal in f32 before and after rounding.
std::uint16_t ordinary_bf16(double value) {
  constexpr int dropped = 45;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t rounded =
      (bits + (std::uint64_t{1} << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
                                                                                      << dropped;
  return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(rounded))) >> 16;
}

bool all_ordinary(std::span<const double> values) {
  Int others = 0;
  for (const double value : values) {
    const double magnitude = std::abs(value);
    others += ((magnitude == 0) | ((magnitude >= 0x1p-126) & (magnitude <= 0x1p127))) ? 0 : 1;
  }
  return others == 0;
}

bool store_quickly(std::span<const double> values, DType dtype, std::byte* to) {
  switch (dtype) {
    case DType::f32: store_all<float>(values, to, [](double value) { return value; }); return true;
    case DType::s4: store_integers<std::int8_t>(values, to, -8, 7); return true;
    case DType::u4: store_integers<std::uint8_t>(values, to, 0, 15); return true;
    case DType::s8: store_integers<std::int8_t>(values, to); return true;
    case DType::u8: store_integers<std::uint8_t>(values, to); return true;
    case DType::s32: store_integers<std::int32_t>(values, to); return true;
    case DType::bf16:
      if (!all_ordinary(values)) return false;
      store_all<std::uint16_t>(values, to, ordinary_bf16);
      return true;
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
