#pragma once

// What a math mode or a narrow accumulator adds to the error of a sum, by matrix products. Each
// adds to sums that are row-major over the block's strip.

#include "reference/fast/gemm.h"
#include "reference/fast/tile.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck::fast {

/// How far `allow_narrowing` lets a finite `number` move, unless that may overflow. Then it allows
/// anything.
float narrowing_radius(float number, FloatMath mode);

/// Adds how far those radii move the terms: |x| dy + dx (|y| + dy). They come out too high by a
/// factor below 1 / `magnitude_discount`.
void add_radii(const Block& block, FloatMath mode, SummedIn type, double* radii);

/// Counts the terms that are not zero.
void count_terms(const Block& block, double* counts);

}  // namespace tensorcheck::fast
