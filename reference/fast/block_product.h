#pragma once

// The matrix products of one block, each in the cheapest type that will do. Each adds to sums that
// are row-major over the block's strip.

#include "reference/fast/gemm.h"
#include "reference/fast/product.h"
#include "reference/fast/tile.h"

namespace tensorcheck::fast {

/// Adds the terms of `block`, in that form. Values are as accurate as in f64, and neither
/// magnitudes nor squares come out too high.
void add_block(Form form, const Product& product, const Block& block, double* sums);
/// Whether `add_block` has exact values in less time than f64 takes.
bool has_exact_blocks(const Product& product);

/// Adds the terms that have no outlier: in f32 up to `run` at a time, and those sums in f64.
void add_ordinary_terms(const Block& block, Int run, double* values);
/// Adds the others, in f64.
void add_outlying_terms(const Product& product, const Block& block, double* values,
                        double* magnitudes);

/// Adds the magnitudes of those terms from `first` to before `end` that the block has, and that
/// have no outlier. They come out too high by a factor below 1 / `magnitude_discount`.
void add_ordinary_magnitudes(const Block& block, Int first, Int end, double* magnitudes);
/// 256 roundings in f32 have a relative error of about 2^-16.
inline constexpr double magnitude_discount = 1 - 0x1p-15;

}  // namespace tensorcheck::fast
