#pragma once

// The worst-case bound of a long sum is wide enough to hide lost precision, so on sign-symmetric
// terms the errors are also judged together.
//
// A sum of K terms t rounds at most K + 1 times' worth of values whose mean square is at most
// |t|^2, in any order. Roundings that are unbiased have a relative variance of at most u^2 / 3, so
// the error has a variance of at most s^2 / 3, with s = u sqrt(K + 1) |t|. By Chebyshev, an error
// beyond 2 s has a probability below 1/12. That over half of N independent outputs have one has,
// by Chernoff, a probability below (4 * 1/12 * 11/12)^(N/2): under 2^-54 for N >= 64.

namespace tensorcheck::fast {

/// (2 s)^2 for a sum in f32.
inline double squared_usual_error(double terms, double squares) {
  return 4 * 0x1p-48 * (terms + 1) * squares;
}

}  // namespace tensorcheck::fast
