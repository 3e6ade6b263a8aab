#include "reference/fast/block_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "support/vector_code.h"

namespace tensorcheck::oracle {
namespace {

/// So many terms of one sign, each rounded at most 3 times and then once in each sum, have a
/// relative error below 4099 u (1 + 4099 u), which `sample_discount` exceeds. Their squared factors
/// are zero or within 2^-60 to 2^56, so nothing underflows or overflows.
constexpr Int most_sampled_terms = 4096;

thread_local std::array<std::vector<double>, 2> f64_room;
thread_local std::array<std::vector<float>, 3> f32_room;

template <class Number>
Number* room_in(std::vector<Number>& buffer, std::size_t count) {
  if (buffer.size() < count) buffer.resize(count);
  return buffer.data();
}

/// Returns the dense matrix of `function` of each element, which `buffer` holds.
template <class Number, class Function>
const Number* mapped(const Matrix& matrix, std::vector<Number>& buffer, Function function) {
  const bool dense = matrix.stride == matrix.columns;
  const Int width = dense ? matrix.rows * matrix.columns : matrix.columns;
  Number* __restrict to = room_in(buffer, matrix.rows * matrix.columns);
  for (Int i = 0; i < (dense ? 1 : matrix.rows); ++i, to += width) {
    matrix.prefetch_after(i);
    const float* const from = matrix.row(i);
    for (Int j = 0; j < width; ++j) to[j] = function(from[j]);
  }
  return buffer.data();
}

template <class Number>
const Number* in_form(Form form, const Matrix& matrix, Number scale, std::vector<Number>& buffer) {
  if (form == Form::value) return mapped(matrix, buffer, [](Number x) { return x; });
  if (form == Form::magnitude) return mapped(matrix, buffer, [](Number x) { return std::abs(x); });
  return mapped(matrix, buffer, [scale](Number x) { return (x * scale) * (x * scale); });
}

/// f64 holds the product of any two floats exactly.
TENSORCHECK_VECTOR_CODE
const double* in_f64(Form form, const Matrix& matrix, std::vector<double>& buffer) {
  return in_form<double>(form, matrix, 1, buffer);
}

TENSORCHECK_VECTOR_CODE
const float* in_f32(Form form, const Matrix& matrix, float scale, std::vector<float>& buffer) {
  if (form == Form::value && matrix.stride == matrix.columns) return matrix.data;
  return in_form(form, matrix, scale, buffer);
}

/// Adds each of `parts` to `sums`, times `factor`. One of `inexact` or more is first lowered past
/// the rounding errors of its block, so that no bound comes out wider than the naive kernel's.
TENSORCHECK_VECTOR_CODE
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
float scale_for(Form form, const Survey& factor) {
  return form == Form::square ? std::ldexp(1.0F, 24 - std::ilogb(factor.largest)) : 1;
}

/// f32 is twice as fast. It will do where a block's values are exact in it, and for magnitudes and
/// squares, which only size a bound, as long as nothing underflows or overflows.
bool fits_f32(Form form, const Product& product) {
  const Survey& a = product.dense.survey;
  const Survey& b = product.gathered.survey;
  const auto moderate = [](const Survey& factor) {
    return factor.largest > 0 && factor.largest < 0x1p40 && factor.least > 0x1p-45;
  };
  if (!moderate(a) || !moderate(b)) return false;
  if (form == Form::square) return a.least / a.largest * (b.least / b.largest) > 0x1p-110;
  return form == Form::magnitude ||
         (most_block_depth * a.largest * b.largest * 0x1p-24 <= product.grid() &&
          product.grid() > 0x1p-126);
}

template <class Number>
FloatGemmCall<Number> call_for(const Block& block, Int depth, std::vector<Number>& buffer,
                               Number* sums) {
  static_assert(most_block_depth <= most_float_gemm_depth);
  constexpr std::size_t line = 64;
  const Matrix& a = block.dense;
  const Matrix& b = block.gathered;
  std::size_t count = depth * (b.columns + 15) + line;
  void* room = room_in(buffer, count);
  std::align(line, 1, room, count);
  return {a.rows,   depth,    b.columns,
          a.data,   a.stride, b.data,
          b.stride, sums,     static_cast<Number*>(room)};
}

}  // namespace

void add_block(Form form, const Product& product, const Block& block, const Gemm& gemm,
               double* sums) {
  const Int rows = block.strip.rows;
  const Int columns = block.gathered.columns;
  if (!fits_f32(form, product)) {
    if (form == Form::value)
      return gemm.add_widened(call_for(block, block.depth, f64_room[0], sums));
    gemm.add_f64({rows, block.depth, columns, in_f64(form, block.dense, f64_room[0]),
                  in_f64(form, block.gathered, f64_room[1]), sums});
    return;
  }
  const float dense_scale = scale_for(form, product.dense.survey);
  const float gathered_scale = scale_for(form, product.gathered.survey);
  const std::span parts(room_in(f32_room[2], rows * columns), rows * columns);
  std::ranges::fill(parts, 0.0F);
  gemm.add_f32({rows, block.depth, columns, in_f32(form, block.dense, dense_scale, f32_room[0]),
                in_f32(form, block.gathered, gathered_scale, f32_room[1]), parts.data()});
  const double scale = static_cast<double>(dense_scale) * gathered_scale;
  const double inexact = form == Form::value       ? infinity
                         : form == Form::magnitude ? product.grid() * 0x1p24
                                                   : 0;
  add_parts(parts, 1 / (scale * scale), inexact, sums);
}

// The numbers only affect speed. A correct kernel's errors are about a seventh of the usual error
// of together.h, and a sixth of the terms leave two fifths of that.
Int sampled_terms(const Product& product, bool with_squares) {
  if (product.arithmetic.is_integer() || product.largest_sum() * 0x1p-24 <= product.grid())
    return 0;
  return std::clamp<Int>(product.contraction.terms() / (with_squares ? 6 : 32), 16,
                         most_sampled_terms);
}

void add_sampled_squares(const Block& block, Int count, const Gemm& gemm, float* sums) {
  const Int depth = std::min(count, block.depth);
  if (depth > 0) gemm.add_clamped_squares(call_for(block, depth, f32_room[0], sums));
}

}  // namespace tensorcheck::oracle
