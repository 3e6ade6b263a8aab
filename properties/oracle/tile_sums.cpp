#include "properties/oracle/tile_sums.h"

#include <cmath>

#include "reference/bounds/real.h"
#include "reference/kernels/fused.h"
#include "support/vector_code.h"

namespace tensorcheck::oracle {
namespace {

constexpr Int tile_rows = 256;
constexpr Int tile_columns = 256;

enum class Form { value, magnitude, square };

/// `numbers` in one form, in a buffer that only grows. f64 holds the product of any two exactly.
TENSORCHECK_VECTOR_CODE
const double* in_form(Form form, std::span<const float> numbers, std::vector<double>& buffer) {
  if (buffer.size() < numbers.size()) buffer.resize(numbers.size());
  double* __restrict const to = buffer.data();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double number = numbers[i];
    to[i] = form == Form::value       ? number
            : form == Form::magnitude ? std::abs(number)
                                      : number * number;
  }
  return to;
}

}  // namespace

TileSums::TileSums(const Product& product, Box box, bool with_squares, const Gemm& gemm)
    : product_(&product),
      tile_(product.contraction, std::move(box)),
      values_(tile_.rows() * tile_.columns()),
      magnitudes_(values_.size()),
      squares_(with_squares ? values_.size() : 0) {
  terms_ = tile_.for_each_block(product.dense.view.numbers(), product.gathered.view.numbers(),
                                [&](const Block& block) {
                                  if (!product.dense.regular() || !product.gathered.regular())
                                    add_irregular_terms(block);
                                  add_regular_terms(block, gemm);
                                });
}

void TileSums::add_regular_terms(const Block& block, const Gemm& gemm) {
  thread_local std::vector<double> dense;
  thread_local std::vector<double> gathered;
  const auto add = [&](Form form, std::vector<double>& sums) {
    gemm.add_f64({block.strip.rows, block.depth, tile_.columns(), in_form(form, block.dense, dense),
                  in_form(form, block.gathered, gathered),
                  &sums[block.strip.first_row * tile_.columns()]});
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

Sum TileSums::sum_at(Int row, Int column, const Bound* bias) const {
  const Product& product = *product_;
  const Contraction& contraction = product.contraction;
  const Int i = row * tile_.columns() + column;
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

Piece TileSums::piece(const Call& call) const {
  const Product& product = *product_;
  const Box& box = tile_.box();
  const std::vector<Int> strides = row_major_strides(box.size);
  const Offsets places = tile_.offsets(strides);
  const Int origin = places.rows[0] + places.columns[0];
  const bool with_bias = product.bias && !adds_bias_late(call.problem);
  const Offsets bias = with_bias ? tile_.offsets(product.bias->strides) : Offsets();

  BoundTensor sums(TensorType{product.arithmetic.type(), box.size});
  for (Int row = 0; row < tile_.rows(); ++row) {
    for (Int column = 0; column < tile_.columns(); ++column) {
      const Bound* const addend =
          with_bias ? &product.bias->bounds[bias.rows[row] + bias.columns[column]] : nullptr;
      store(sums, places.rows[row] + places.columns[column] - origin, sum_at(row, column, addend));
    }
  }
  const Int output = product.contraction.output;
  if (!call.problem.is_backward()) return {output, box, complete_box(call, box, std::move(sums))};
  return {output, box, stored(std::move(sums), call.problem.operands[output].dtype, call.numerics)};
}

std::vector<Box> gemm_boxes(const Product& product) {
  return tile_boxes(product.contraction, tile_rows, tile_columns);
}

}  // namespace tensorcheck::oracle
