#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// As `==`, at the speed of memory: libstdc++ compares `std::byte`s one at a time.
inline bool same_bits(std::span<const Tensor> some, std::span<const Tensor> others) {
  return std::ranges::equal(some, others, [](const Tensor& a, const Tensor& b) {
    return a.type() == b.type() && (a.size() == 0 || std::memcmp(a.bytes().data(), b.bytes().data(),
                                                                 a.bytes().size()) == 0);
  });
}

}  // namespace tensorcheck
