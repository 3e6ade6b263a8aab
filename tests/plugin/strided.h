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

/// Dimensions of size 1 broadcast.
auto with_element(const DLTensor& tensor, const Index& at, auto use) {
  int64_t offset = 0;
  for (int d = 0; d < tensor.ndim; ++d)
    offset += tensor.shape[d] == 1 ? 0 : at[d] * tensor.strides[d];
  const auto [code, bits, lanes] = tensor.dtype;
  if (code == kDLFloat && bits == 64) return use(static_cast<double*>(tensor.data)[offset]);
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
    using Limits = std::numeric_limits<T>;
    x = static_cast<T>(std::is_integral_v<T> ? std::clamp<double>(std::nearbyint(value),
                                                                  Limits::lowest(), Limits::max())
                                             : value);
  });
}
