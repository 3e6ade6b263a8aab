#include "properties/oracle/block_product.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/vector_code.h"

namespace tensorcheck::oracle {
namespace {

/// So many terms of one sign, each rounded at most 3 times and then once in each sum, have a
/// relative error below 4099 u (1 + 4099 u), which `sample_discount` exceeds. Their squared factors
/// are zero or within 2^-60 to 2^56, so nothing underflows or overflows.
constexpr Int most_sampled_terms = 4096;
constexpr float least_sampled_factor = 0x1p-30F;
constexpr float largest_sampled_factor = 0x1p28F;

thread_local std::array<std::vector<double>, 2> f64_room;
thread_local std::array<std::vector<float>, 3> f32_room;

template <class Number>
Number* room_in(std::vector<Number>& buffer, std::size_t count) {
  if (buffer.size() < count) buffer.resize(count);
  return buffer.data();
}

template <class Number>
void convert(Form form, std::span<const float> numbers, Number scale, Number* __restrict to) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const Number number = numbers[i] * scale;
    to[i] = form == Form::value       ? number
            : form == Form::magnitude ? std::abs(number)
                                      : number * number;
  }
}

/// f64 holds the product of any two floats exactly.
TENSORCHECK_VECTOR_CODE
const double* in_f64(Form form, std::span<const float> numbers, std::vector<double>& buffer) {
  convert<double>(form, numbers, 1, room_in(buffer, numbers.size()));
  return buffer.data();
}

TENSORCHECK_VECTOR_CODE
const float* in_f32(Form form, std::span<const float> numbers, float scale,
                    std::vector<float>& buffer) {
  if (form == Form::value) return numbers.data();
  convert(form, numbers, scale, room_in(buffer, numbers.size()));
  return buffer.data();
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

/// Of the first `width` in each of `rows` rows.
TENSORCHECK_VECTOR_CODE
const float* clamped_squares(const float* from, Int rows, Int stride, Int width,
                             std::vector<float>& buffer) {
  float* __restrict to = room_in(buffer, rows * width);
  for (Int row = 0; row < rows; ++row, from += stride, to += width) {
    for (Int i = 0; i < width; ++i) {
      const float magnitude = std::abs(from[i]);
      const float kept = magnitude < least_sampled_factor     ? 0
                         : magnitude < largest_sampled_factor ? magnitude
                                                              : largest_sampled_factor;
      to[i] = kept * kept;
    }
  }
  return buffer.data();
}

}  // namespace

void add_block(Form form, const Product& product, const Block& block, const Gemm& gemm,
               double* sums) {
  const Int rows = block.strip.rows;
  const Int columns = block.columns();
  if (!fits_f32(form, product)) {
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
  if (depth <= 0) return;
  const Int rows = block.strip.rows;
  const Int columns = block.columns();
  gemm.add_f32({rows, depth, columns,
                clamped_squares(block.dense.data(), rows, block.depth, depth, f32_room[0]),
                clamped_squares(block.gathered.data(), 1, 0, depth * columns, f32_room[1]), sums});
}

}  // namespace tensorcheck::oracle
