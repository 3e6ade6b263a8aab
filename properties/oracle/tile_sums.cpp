#include "properties/oracle/tile_sums.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "properties/oracle/selection.h"
#include "reference/bounds/real.h"
#include "reference/kernels/fused.h"
#include "support/vector_code.h"

namespace tensorcheck::oracle {
namespace {

constexpr Int tile_rows = 256;
constexpr Int tile_columns = 256;

enum class Form { value, magnitude, square };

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

}  // namespace

TileSums::TileSums(const Product& product, Box box, bool with_squares, const Gemm& gemm)
    : product_(&product),
      tile_(product.contraction, std::move(box)),
      values_(tile_.rows() * tile_.columns()),
      magnitudes_(values_.size()),
      squares_(with_squares && product.shows_its_sums ? values_.size() : 0) {
  terms_ = tile_.for_each_block(product.dense.view.numbers(), product.gathered.view.numbers(),
                                [&](const Block& block) {
                                  if (!product.dense.regular() || !product.gathered.regular())
                                    add_irregular_terms(block);
                                  add_regular_terms(block, gemm);
                                });
}

void TileSums::add_regular_terms(const Block& block, const Gemm& gemm) {
  thread_local std::array<std::vector<double>, 2> wide;
  thread_local std::array<std::vector<float>, 3> narrow;
  const Int rows = block.strip.rows;
  const Int columns = tile_.columns();
  const auto add = [&](Form form, std::vector<double>& all_sums) {
    double* const sums = &all_sums[block.strip.first_row * columns];
    if (!fits_f32(form, *product_)) {
      gemm.add_f64({rows, block.depth, columns, in_f64(form, block.dense, wide[0]),
                    in_f64(form, block.gathered, wide[1]), sums});
      return;
    }
    const float dense_scale = scale_for(form, product_->dense.survey);
    const float gathered_scale = scale_for(form, product_->gathered.survey);
    const std::span parts(room_in(narrow[2], rows * columns), rows * columns);
    std::ranges::fill(parts, 0.0F);
    gemm.add_f32({rows, block.depth, columns, in_f32(form, block.dense, dense_scale, narrow[0]),
                  in_f32(form, block.gathered, gathered_scale, narrow[1]), parts.data()});
    const double scale = static_cast<double>(dense_scale) * gathered_scale;
    const double inexact = form == Form::value       ? infinity
                           : form == Form::magnitude ? product_->grid() * 0x1p24
                                                     : 0;
    add_parts(parts, 1 / (scale * scale), inexact, sums);
  };
  add(Form::value, values_);
  add(Form::magnitude, magnitudes_);
  if (!squares_.empty()) add(Form::square, squares_);
}

void TileSums::add_irregular_term(const Block& block, Int row, Int k, Int column) {
  const Int cell = block.cells[k % block.taps * tile_.columns() + column];
  if (cell < 0) return;
  if (irregular_terms_.empty()) {
    irregular_terms_.resize(values_.size());
    irregular_sums_.resize(values_.size(), Sum(product_->arithmetic));
  }
  const Contraction& contraction = product_->contraction;
  const Motion start = tile_.term_start(block, k);
  const Int i = (block.strip.first_row + row) * tile_.columns() + column;
  irregular_sums_[i].add(
      unrounded_product(
          product_->dense.at(start.dense + row * contraction.motions[contraction.row].dense),
          product_->gathered.at(start.gathered + cell)),
      DType::f32);
  ++irregular_terms_[i];
}

/// Adds them one by one, as the reference does, and leaves zeros in their place.
void TileSums::add_irregular_terms(const Block& block) {
  const Int columns = tile_.columns();
  for (Int i = 0; i < std::ssize(block.gathered); ++i) {
    if (!std::isnan(block.gathered[i])) continue;
    block.gathered[i] = 0;
    const Int k = i / columns;
    for (Int row = 0; row < block.strip.rows; ++row) {
      if (!std::isnan(block.dense[row * block.depth + k]))
        add_irregular_term(block, row, k, i % columns);
    }
  }
  for (Int i = 0; i < std::ssize(block.dense); ++i) {
    if (!std::isnan(block.dense[i])) continue;
    block.dense[i] = 0;
    for (Int column = 0; column < columns; ++column)
      add_irregular_term(block, i / block.depth, i % block.depth, column);
  }
}

Sum TileSums::sum_at(Int i, const Bound* bias) const {
  const Product& product = *product_;
  const Contraction& contraction = product.contraction;
  const Int column = i % tile_.columns();
  const bool regular = irregular_terms_.empty();
  Sum sum = regular ? Sum(product.arithmetic) : irregular_sums_[i];
  sum.add_summed(values_[i],
                 {terms_[column] - (regular ? 0 : irregular_terms_[i]), magnitudes_[i],
                  squares_.empty() ? 0 : squares_[i]},
                 terms_[column] == 0 ? infinity : product.grid());
  if (bias != nullptr) sum.add(*bias, DType::f32);
  // As in reference/kernels/conv.cpp: a kernel may multiply the padding too.
  if (!contraction.slides.empty() &&
      (contraction.slides[0].over_positions
           ? !product.dense.finite || !product.gathered.finite
           : !product.dense.finite && terms_[column] < contraction.terms()))
    sum.allow_nan();
  return sum;
}

BoundTensor TileSums::bounds_of(const Call& call, std::span<const Int> elements) const {
  BoundTensor sums(TensorType{product_->arithmetic.type(), {1, std::ssize(elements)}});
  if (call.problem.is_backward()) {
    for (Int i = 0; i < sums.size(); ++i) store(sums, i, sum_at(elements[i], nullptr));
    return stored(std::move(sums), call.problem.operands[product_->contraction.output].dtype,
                  call.numerics);
  }
  const Selection selection = select(call, tile_, elements);
  const Problem& problem = selection.problem;
  const BoundTensor bias = problem.has_bias() && !adds_bias_late(problem)
                               ? as_operand(problem, 2, selection.inputs[2], call.numerics)
                               : BoundTensor();
  for (Int i = 0; i < sums.size(); ++i)
    store(sums, i, sum_at(elements[i], bias.size() > 0 ? &bias[i] : nullptr));
  return completed(problem, selection.inputs, call.numerics, std::move(sums));
}

Piece TileSums::piece(const Call& call) const {
  const Box& box = tile_.box();
  const Offsets places = tile_.offsets(row_major_strides(box.size));
  const Int origin = places.rows[0] + places.columns[0];
  std::vector<Int> elements(values_.size());
  Int next = 0;
  for (const Int row : places.rows) {
    for (const Int column : places.columns) elements[row + column - origin] = next++;
  }
  BoundTensor bounds = bounds_of(call, elements);
  bounds.type.shape = box.size;
  return {product_->contraction.output, box, std::move(bounds)};
}

std::vector<Box> gemm_boxes(const Product& product) {
  return tile_boxes(product.contraction, tile_rows, tile_columns);
}

}  // namespace tensorcheck::oracle
