#include "reference/fast/block_product.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/fast/byte_gemm.h"
#include "reference/fast/outlier.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

static_assert(most_block_depth <= 256 && most_block_depth <= most_gemm_depth &&
              most_block_depth <= most_byte_depth);

/// Adds each of `parts` to `sums`, times `factor`. One of `inexact` or more is first lowered past
/// the rounding errors of its block, so that no bound comes out wider than the naive kernel's.
void add_parts(std::span<const double> parts, double factor, double inexact,
               double* __restrict sums) {
  // Terms of one sign, each rounded at most 3 times and then once in each of 256 sums, have a
  // relative error below 259 u (1 + 259 u) < 2^-15.
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double part = parts[i] * factor;
    sums[i] += part < inexact ? part : part * magnitude_discount;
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
  if (a.has_outliers() || b.has_outliers() || a.largest == 0 || b.largest == 0) return false;
  if (form == Form::square) return a.least / a.largest * (b.least / b.largest) > 0x1p-110;
  return form == Form::magnitude ||
         most_block_depth * a.largest * b.largest * 0x1p-24 <= product.grid();
}

void add_exact_values(const Product& product, const Block& block, double* sums) {
  const MagnitudeRange& a = product.dense.magnitude_range;
  const MagnitudeRange& b = product.gathered.magnitude_range;
  if (a.largest * b.largest > most_byte_product * product.grid())
    return add_product(Form::value, SummedIn::f32, {block.dense}, {block.gathered}, sums);
  const auto in_bytes = [](const Matrix& matrix, const MagnitudeRange& range) {
    return ByteFactor{matrix, static_cast<float>(range.grid),
                      static_cast<int>(range.largest / range.grid)};
  };
  add_byte_product(in_bytes(block.dense, a), in_bytes(block.gathered, b), sums);
}

void add_ordinary(Form form, const Block& block, Int first, Int end, double* sums) {
  const Matrix& a = block.dense;
  const Matrix& b = block.gathered;
  add_product(form, SummedIn::f32, {{a.data + first, a.rows, end - first, a.stride}},
              {{b.row(first), end - first, b.columns, b.stride}}, sums);
}

struct Outlier {
  Int row;
  Int column;
  double value;
};

std::vector<Outlier> outliers_of(const Matrix& matrix) {
  constexpr Int step = 32;
  const auto has_any = [](const float* numbers, Int count) {
    int any = 0;
    for (Int j = 0; j < count; ++j) any |= is_outlier(numbers[j]) ? 1 : 0;
    return any != 0;
  };
  std::vector<Outlier> outliers;
  for (Int i = 0; i < matrix.rows; ++i) {
    const float* const row = matrix.row(i);
    if (!has_any(row, matrix.columns)) continue;
    for (Int first = 0; first < matrix.columns; first += step) {
      const Int end = std::min(first + step, matrix.columns);
      if (!has_any(row + first, end - first)) continue;
      for (Int j = first; j < end; ++j) {
        if (is_outlier(row[j])) outliers.push_back({i, j, row[j]});
      }
    }
  }
  return outliers;
}

void add_dense_outliers(const Matrix& a, const Matrix& b, double* __restrict values,
                        double* __restrict magnitudes) {
  for (const auto [row, k, factor] : outliers_of(a)) {
    for (Int j = 0, first = row * b.columns; j < b.columns; ++j) {
      const double term = factor * b.row(k)[j];
      values[first + j] += term;
      magnitudes[first + j] += std::abs(term);
    }
  }
}

/// But for those that meet an outlier of `a`.
void add_gathered_outliers(const Matrix& a, const Matrix& b, double* __restrict values,
                           double* __restrict magnitudes) {
  const std::vector<Outlier> outliers = outliers_of(b);
  for (Int row = 0; row < a.rows; ++row) {
    for (const auto [k, column, factor] : outliers) {
      if (is_outlier(a.row(row)[k])) continue;
      const double term = factor * a.row(row)[k];
      values[row * b.columns + column] += term;
      magnitudes[row * b.columns + column] += std::abs(term);
    }
  }
}

}  // namespace

bool has_exact_blocks(const Product& product) { return fits_f32(Form::value, product); }

void add_block(Form form, const Product& product, const Block& block, double* sums) {
  if (!fits_f32(form, product))
    return add_product(form, SummedIn::f64, {block.dense}, {block.gathered}, sums);
  if (form == Form::value) return add_exact_values(product, block, sums);
  const float dense_scale = scale_for(form, product.dense.magnitude_range);
  const float gathered_scale = scale_for(form, product.gathered.magnitude_range);
  thread_local std::vector<double> parts;
  parts.assign(block.dense.rows * block.gathered.columns, 0);
  add_product(form, SummedIn::f32, {block.dense, dense_scale}, {block.gathered, gathered_scale},
              parts.data());
  const double scale = static_cast<double>(dense_scale) * gathered_scale;
  const double inexact = form == Form::magnitude ? product.grid() * 0x1p24 : 0;
  vectorized<add_parts>(parts, 1 / (scale * scale), inexact, sums);
}

void add_ordinary_terms(const Block& block, Int run, double* values) {
  const Int runs = (block.depth + run - 1) / run;
  for (Int i = 0; i < runs; ++i)
    add_ordinary(Form::value, block, i * block.depth / runs, (i + 1) * block.depth / runs, values);
}

void add_outlying_terms(const Product& product, const Block& block, double* values,
                        double* magnitudes) {
  if (product.dense.magnitude_range.has_outliers())
    vectorized<add_dense_outliers>(block.dense, block.gathered, values, magnitudes);
  if (product.gathered.magnitude_range.has_outliers())
    vectorized<add_gathered_outliers>(block.dense, block.gathered, values, magnitudes);
}

void add_ordinary_magnitudes(const Block& block, Int first, Int end, double* magnitudes) {
  first = std::max<Int>(first - block.earlier_terms, 0);
  end = std::min(end - block.earlier_terms, block.depth);
  if (first < end) add_ordinary(Form::magnitude, block, first, end, magnitudes);
}

}  // namespace tensorcheck::fast
