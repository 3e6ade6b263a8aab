#pragma once

// The matrix products of one block, each in the cheapest type that will do.

#include "reference/fast/gemm.h"
#include "reference/fast/product.h"
#include "reference/fast/tile.h"

namespace tensorcheck::fast {

/// Adds the terms of `block`, in that form, to `sums`, which is row-major over its strip. Neither
/// magnitudes nor squares come out too high.
void add_block(Form form, const Product& product, const Block& block, double* sums);

/// How many of the first terms of each sum make its sample. None where all sums are exact.
Int sampled_terms(const Product& product, bool with_squares);
/// The same as `add_block`, for the squares of at most `count` terms. They come out too low by any
/// amount, or too high by a factor below 1 / `sample_discount`.
void add_sampled_squares(const Block& block, Int count, float* sums);
inline constexpr double sample_discount = 1 - 0x1p-11;

}  // namespace tensorcheck::fast
