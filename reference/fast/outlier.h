#pragma once

#include <cmath>

namespace tensorcheck::fast {

/// The product of two floats within this factor of 1 is a multiple of 2^-146 and at most 2^100. So
/// in f32 a sum of up to 2^27 such products neither overflows nor loses anything to underflow.
inline constexpr float ordinary_range = 0x1p50F;

/// Whether `number` is neither zero nor of a magnitude from `least` to `ordinary_range`.
inline bool is_outlier(float number, float least = 1 / ordinary_range) {
  const float size = std::abs(number);
  const bool large = !(size <= ordinary_range);
  return large | ((size < least) & (size != 0));
}

}  // namespace tensorcheck::fast
