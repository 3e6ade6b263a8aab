#pragma once

// The worst-case bound of a long sum is wide enough to hide lost precision, so on sign-symmetric
// terms the errors are also judged together.
//
// A sum of K terms t rounds at most K + 1 times' worth of values whose mean square is at most
// |t|^2, in any order. Roundings that are unbiased have a relative variance of at most u^2 / 3, so
// the error has a variance of at most s^2 / 3, with s = u sqrt(K + 1) |t|. By Chebyshev, an error
// beyond 2 s has a probability below 1/12. That over half of N independent outputs have one has,
// by Chernoff, a probability below (4 * 1/12 * 11/12)^(N/2): under 2^-54 for N >= 64.

#include <cmath>
#include <optional>

#include "reference/bounds/bound.h"

namespace tensorcheck::fast {

/// 2 s for a sum in f32.
inline double usual_error(const SumScale& sum) {
  return 0x1p-23 * std::sqrt(static_cast<double>(sum.terms + 1) * sum.squares);
}

/// That of element `i`, if it is one of those that are judged together.
inline std::optional<double> usual_error(const BoundTensor& bounds, Int i) {
  if (bounds.sums.empty() || bounds.sums[i].squares == 0 || !bounds[i].finite())
    return std::nullopt;
  return usual_error(bounds.sums[i]);
}

}  // namespace tensorcheck::fast
