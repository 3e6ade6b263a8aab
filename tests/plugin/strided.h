#pragma once

// The elements of a DLTensor, as a plugin sees them.

#include <tensorcheck/plugin.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

using Index = std::vector<int64_t>;

inline Index shape(const DLTensor& tensor) { return {tensor.shape, tensor.shape + tensor.ndim}; }

void for_each(const Index& sizes, auto visit) {
  if (std::ranges::count(sizes, 0) > 0) return;
  Index at(sizes.size());
  for (auto d = std::ssize(at); d >= 0;) {
    visit(at);
    for (d = std::ssize(at) - 1; d >= 0 && ++at[d] == sizes[d]; --d) at[d] = 0;
  }
}

/// An element of f16 or bf16: a sign, an exponent, and so many bits of fraction.
template <int fraction>
struct Half {
  static constexpr int least_exponent = 2 - (1 << (14 - fraction));
  static constexpr int infinite = 0x8000 - (1 << fraction);

  explicit Half(double value) {
    const int exponent = std::clamp(std::ilogb(value), least_exponent, 2 - least_exponent);
    const double steps = std::nearbyint(std::scalbn(std::abs(value), fraction - exponent));
    const double magnitude = std::scalbn(exponent - least_exponent, fraction) + steps;
    bits =
        static_cast<uint16_t>(std::fmin(magnitude, infinite) + (std::signbit(value) ? 0x8000 : 0));
  }
  /// For finite values.
  explicit operator double() const {
    const int binades = std::max((bits & 0x7FFF) >> fraction, 1) - 1;
    const double magnitude =
        std::scalbn((bits & 0x7FFF) - (binades << fraction), least_exponent + binades - fraction);
    return bits < 0x8000 ? magnitude : -magnitude;
  }

  uint16_t bits;
};

/// Dimensions of size 1 broadcast.
auto with_element(const DLTensor& tensor, const Index& at, auto use) {
  int64_t offset = 0;
  for (int d = 0; d < tensor.ndim; ++d)
    offset += tensor.shape[d] == 1 ? 0 : at[d] * tensor.strides[d];
  const auto [code, bits, lanes] = tensor.dtype;
  if (code == kDLFloat && bits == 64) return use(static_cast<double*>(tensor.data)[offset]);
  if (code == kDLFloat && bits == 16) return use(static_cast<Half<10>*>(tensor.data)[offset]);
  if (code == kDLBfloat) return use(static_cast<Half<7>*>(tensor.data)[offset]);
  if (code == kDLFloat) return use(static_cast<float*>(tensor.data)[offset]);
  if (code == kDLUInt) return use(static_cast<uint8_t*>(tensor.data)[offset]);
  if (bits == 8) return use(static_cast<int8_t*>(tensor.data)[offset]);
  return use(static_cast<int32_t*>(tensor.data)[offset]);
}

inline double load(const DLTensor& tensor, const Index& at) {
  return with_element(tensor, at, [](auto x) { return static_cast<double>(x); });
}

inline void store(const DLTensor& tensor, const Index& at, double value) {
  with_element(tensor, at, [&]<class T>(T& x) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      value = std::clamp<double>(std::nearbyint(value), Limits::lowest(), Limits::max());
    }
    x = static_cast<T>(value);
  });
}
