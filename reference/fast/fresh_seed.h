#pragma once

#include <atomic>
#include <cstdint>
#include <random>

#include "support/split_mix.h"

namespace tensorcheck::fast {

/// Not from the case's seed: the probability of a miss must hold for every case.
inline std::uint64_t fresh_seed() {
  static std::atomic<std::uint64_t> next = [] {
    std::random_device device;
    return std::uint64_t{device()} << 32 | device();
  }();
  return split_mix::nth(next++, 0);
}

}  // namespace tensorcheck::fast
