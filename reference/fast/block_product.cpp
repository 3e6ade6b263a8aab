#include "reference/fast/block_product.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

/// So many terms of one sign, each rounded at most 3 times and then once in each sum, have a
/// relative error below 4099 u (1 + 4099 u), which `sample_discount` exceeds. Their squared factors
/// are zero or within 2^-60 to 2^56, so nothing underflows or overflows.
constexpr Int most_sampled_terms = 4096;

/// Adds each of `parts` to `sums`, times `factor`. One of `inexact` or more is first lowered past
/// the rounding errors of its block, so that no bound comes out wider than the naive kernel's.
void add_parts(std::span<const float> parts, double factor, double inexact,
               double* __restrict sums) {
  // Terms of one sign, each rounded at most 3 times and then once in each of 256 sums, have a
  // relative error below 259 u (1 + 259 u) < 2^-15.
  static_assert(most_block_depth <= 256);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double part = parts[i] * factor;
    sums[i] += part < inexact ? part : part * (1 - 0x1p-15);
  }
}

/// Squares span twice the exponents, so they are moved up to use the whole range of f32.
float scale_for(Form form, const MagnitudeRange& factor) {
  return form == Form::square ? std::ldexp(1.0F, 24 - std::ilogb(factor.largest)) : 1;
}

/// f32 is twice as fast. It will do where a block's values are exact in it, and for magnitudes and
/// squares, which only size a bound, as long as nothing underflows or overflows.
bool fits_f32(Form form, const Product& product) {
  const MagnitudeRange& a = product.dense.magnitude_range;
  const MagnitudeRange& b = product.gathered.magnitude_range;
  const auto moderate = [](const MagnitudeRange& factor) {
    return factor.largest > 0 && factor.largest < 0x1p40 && factor.least > 0x1p-45;
  };
  if (!moderate(a) || !moderate(b)) return false;
  if (form == Form::square) return a.least / a.largest * (b.least / b.largest) > 0x1p-110;
  return form == Form::magnitude ||
         (most_block_depth * a.largest * b.largest * 0x1p-24 <= product.grid() &&
          product.grid() > 0x1p-126);
}

}  // namespace

void add_block(Form form, const Product& product, const Block& block, double* sums) {
  static_assert(most_block_depth <= most_gemm_depth);
  if (!fits_f32(form, product)) return add_product(form, {block.dense}, {block.gathered}, sums);
  const float dense_scale = scale_for(form, product.dense.magnitude_range);
  const float gathered_scale = scale_for(form, product.gathered.magnitude_range);
  thread_local std::vector<float> parts;
  parts.assign(block.dense.rows * block.gathered.columns, 0);
  add_product(form, {block.dense, dense_scale}, {block.gathered, gathered_scale}, parts.data());
  const double scale = static_cast<double>(dense_scale) * gathered_scale;
  const double inexact = form == Form::value       ? infinity
                         : form == Form::magnitude ? product.grid() * 0x1p24
                                                   : 0;
  vectorized<add_parts>(parts, 1 / (scale * scale), inexact, sums);
}

// The numbers only affect speed. A correct kernel's errors are about a seventh of the usual error
// of together.h, and a sixth of the terms leave two fifths of that.
Int sampled_terms(const Product& product, bool with_squares) {
  if (product.arithmetic.is_integer() || product.largest_sum() * 0x1p-24 <= product.grid())
    return 0;
  return std::clamp<Int>(product.contraction.terms() / (with_squares ? 6 : 32), 16,
                         most_sampled_terms);
}

void add_sampled_squares(const Block& block, Int count, float* sums) {
  Matrix dense = block.dense;
  Matrix gathered = block.gathered;
  dense.columns = gathered.rows = std::min(count, block.depth);
  if (count > 0) add_product(Form::clamped_square, {dense}, {gathered}, sums);
}

}  // namespace tensorcheck::fast
