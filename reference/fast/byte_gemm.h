#pragma once

// A matrix product of very small integers. Vector units multiply bytes four times as fast as
// floats.

#include "reference/fast/matrix.h"

namespace tensorcheck::fast {

/// A matrix of multiples of `grid`, a power of two, that are at most `steps` of those from zero.
struct ByteFactor {
  Matrix matrix;
  float grid;
  int steps;
};

inline constexpr Int most_byte_depth = 256;
/// So many steps of one factor times those of the other keep each sum within 16 bits.
inline constexpr int most_byte_product = 32767 / most_byte_depth;

/// sums += a b, exactly, for dense row-major `sums`. `a` has at most `most_byte_depth` columns.
void add_byte_product(const ByteFactor& a, const ByteFactor& b, double* sums);

}  // namespace tensorcheck::fast
