#include "reference/fast/tile_sums.h"

#include <algorithm>
#include <cmath>

#include "reference/bounds/real.h"
#include "reference/fast/block_product.h"
#include "reference/fast/selection.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

constexpr Int tile_rows = 256;
constexpr Int tile_columns = 256;

/// No sum of magnitudes is below its value, or below the root of the sum of some of its squares.
void scales_from_sample(const double* values, const float* sample, std::span<double> magnitudes,
                        double* __restrict squares) {
  for (std::size_t j = 0; j < magnitudes.size(); ++j) {
    const auto least = static_cast<float>(sample_discount) * sample[j];
    const double root = std::sqrt(least);
    const double value = sample_discount * std::abs(values[j]);
    squares[j] = least;
    magnitudes[j] = root > value ? root : value;
  }
}

void clear_nans(std::span<float> numbers) {
  for (float& number : numbers) number = std::isnan(number) ? 0 : number;
}

Copies irregular_factors(const Product& product) {
  return {!product.dense.regular(), !product.gathered.regular()};
}

}  // namespace

TileSums::TileSums(const Product& product, Box box, bool with_squares)
    : product_(&product),
      tile_(product.contraction, std::move(box)),
      with_squares_(with_squares && product.shows_its_sums),
      values_(tile_.rows() * tile_.columns()),
      sampled_squares_(values_.size()) {
  const Int sample = sampled_terms(product, with_squares_);
  terms_ = tile_.for_each_block(
      product.dense.view.numbers(), product.gathered.view.numbers(),
      [&](const Block& block) {
        if (!product.dense.regular() || !product.gathered.regular()) add_irregular_terms(block);
        const Int first = block.strip.first_row * tile_.columns();
        const Int earlier_terms =
            block.first_tap * product.contraction.channels + block.first_channel * block.taps;
        add_block(Form::value, product, block, &values_[first]);
        add_sampled_squares(block, sample - earlier_terms, &sampled_squares_[first]);
      },
      irregular_factors(product));
}

void TileSums::for_each_regular_block(const std::function<void(const Block&)>& visit) const {
  const Product& product = *product_;
  tile_.for_each_block(
      product.dense.view.numbers(), product.gathered.view.numbers(),
      [&](const Block& block) {
        if (!product.dense.regular()) vectorized<clear_nans>(block.dense_copy);
        if (!product.gathered.regular()) vectorized<clear_nans>(block.gathered_copy);
        visit(block);
      },
      irregular_factors(product));
}

void TileSums::least_scales(Int row, std::span<double> magnitudes,
                            std::span<double> squares) const {
  const Int first = row * tile_.columns();
  if (!measured()) {
    vectorized<scales_from_sample>(&values_[first], &sampled_squares_[first], magnitudes,
                                   squares.data());
    return;
  }
  std::copy_n(&magnitudes_[first], magnitudes.size(), magnitudes.begin());
  if (with_squares_) std::copy_n(&squares_[first], squares.size(), squares.begin());
}

void TileSums::measure() {
  if (measured()) return;
  magnitudes_.resize(values_.size());
  if (with_squares_) squares_.resize(values_.size());
  for_each_regular_block([&](const Block& block) {
    const Int first = block.strip.first_row * tile_.columns();
    add_block(Form::magnitude, *product_, block, &magnitudes_[first]);
    if (with_squares_) add_block(Form::square, *product_, block, &squares_[first]);
  });
}

std::vector<SumScale> TileSums::scales_of(std::span<const Int> elements) {
  std::vector<SumScale> scales(elements.size());
  if (measured()) {
    for (std::size_t i = 0; i < scales.size(); ++i)
      scales[i] = {0, magnitudes_[elements[i]], with_squares_ ? squares_[elements[i]] : 0};
    return scales;
  }
  const Int columns = tile_.columns();
  for_each_regular_block([&](const Block& block) {
    const Int first = block.strip.first_row * columns;
    const auto end = std::ranges::lower_bound(elements, first + block.strip.rows * columns);
    for (auto element = std::ranges::lower_bound(elements, first); element != end; ++element) {
      const float* const row = block.dense.row((*element - first) / columns);
      const Int column = *element % columns;
      SumScale scale = scales[element - elements.begin()];
      for (Int k = 0; k < block.depth; ++k) {
        const double term = static_cast<double>(row[k]) * block.gathered.row(k)[column];
        scale.magnitude += std::abs(term);
        scale.squares += term * term;
      }
      scales[element - elements.begin()] = scale;
    }
  });
  return scales;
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
  for (Int i = 0; i < std::ssize(block.gathered_copy); ++i) {
    if (!std::isnan(block.gathered_copy[i])) continue;
    block.gathered_copy[i] = 0;
    const Int k = i / columns;
    for (Int row = 0; row < block.strip.rows; ++row) {
      if (!std::isnan(block.dense.row(row)[k])) add_irregular_term(block, row, k, i % columns);
    }
  }
  for (Int i = 0; i < std::ssize(block.dense_copy); ++i) {
    if (!std::isnan(block.dense_copy[i])) continue;
    block.dense_copy[i] = 0;
    for (Int column = 0; column < columns; ++column)
      add_irregular_term(block, i / block.depth, i % block.depth, column);
  }
}

Sum TileSums::sum_at(Int i, SumScale scale, const Bound* bias) const {
  const Product& product = *product_;
  const Contraction& contraction = product.contraction;
  const Int column = i % tile_.columns();
  const bool regular = irregular_terms_.empty();
  Sum sum = regular ? Sum(product.arithmetic) : irregular_sums_[i];
  scale.terms = terms_[column] - (regular ? 0 : irregular_terms_[i]);
  sum.add_summed(values_[i], scale, terms_[column] == 0 ? infinity : product.grid());
  if (bias != nullptr) sum.add(*bias, DType::f32);
  // As in reference/kernels/conv.cpp: a kernel may multiply the padding too.
  if (!contraction.slides.empty() &&
      (contraction.slides[0].over_positions
           ? !product.dense.finite || !product.gathered.finite
           : !product.dense.finite && terms_[column] < contraction.terms()))
    sum.allow_nan();
  return sum;
}

BoundTensor TileSums::bounds_of(const Call& call, std::span<const Int> elements) {
  const std::vector<SumScale> scales = scales_of(elements);
  BoundTensor sums(TensorType{product_->arithmetic.type(), {1, std::ssize(elements)}});
  const Selection selection(call, product_->chain, product_->contraction.output, tile_, elements);
  const BoundTensor& bias = selection.bias();
  for (Int i = 0; i < sums.size(); ++i)
    store(sums, i, sum_at(elements[i], scales[i], bias.size() > 0 ? &bias[i] : nullptr));
  BoundTensor bounds = selection.completed(std::move(sums));
  if (!product_->shows_its_sums) bounds.sums.clear();
  return bounds;
}

Piece TileSums::piece(const Call& call) {
  measure();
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

}  // namespace tensorcheck::fast
