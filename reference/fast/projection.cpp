#include "reference/fast/projection.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "reference/fast/fresh_seed.h"
#include "reference/fast/tile.h"
#include "support/spare_cores.h"
#include "support/split_mix.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

/// Below this, floats hold every integer, and no order of summation rounds.
constexpr double exact_limit = 0x1p24;
constexpr Int projected_rows = 1024;
constexpr Int projected_columns = 1024;

using Weight = std::int32_t;
using Residue = std::uint64_t;

/// Vector units multiply 32 bits by 32 several times as fast as 64 by 64.
Residue times(Weight weight, float integer) {
  return Int{weight} * static_cast<std::int32_t>(integer);
}

/// totals[j] += the sum over i of term(weights[i], matrix[i, j]).
template <class Total, class Term>
void add_terms(const Weight* weights, const Matrix& matrix, Total* __restrict totals, Term term) {
  const Int columns = matrix.columns;
  Int i = 0;
  // Four rows at a time spare most loads and stores of the totals.
  for (; i + 4 <= matrix.rows; i += 4) {
    for (Int k = 0; k < 4; ++k) matrix.prefetch_after(i + k);
    for (Int j = 0; j < columns; ++j) {
      const auto at = [&](Int k) { return term(weights[i + k], matrix.row(i + k)[j]); };
      totals[j] += at(0) + at(1) + at(2) + at(3);
    }
  }
  for (; i < matrix.rows; ++i) {
    for (Int j = 0; j < columns; ++j) totals[j] += term(weights[i], matrix.row(i)[j]);
  }
}

void add_residues(const Weight* weights, const Matrix& matrix, Residue* totals) {
  add_terms(weights, matrix, totals, times);
}

void add_low_words(const Weight* weights, const Matrix& matrix, std::uint32_t* totals) {
  add_terms(weights, matrix, totals, [](std::uint32_t weight, float integer) {
    return weight * static_cast<std::uint32_t>(static_cast<std::int32_t>(integer));
  });
}

/// Totals of rows whose weights have 64 bits. Each of those is 2^32 high + low.
class WideTotals {
 public:
  explicit WideTotals(Int columns) : of_low_(columns), of_high_(columns) {}

  void add(std::span<const Residue> weights, const Matrix& matrix) {
    std::array<Weight, most_block_depth> low;
    std::array<Weight, most_block_depth> high;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      low[i] = static_cast<Weight>(weights[i]);
      high[i] = static_cast<Weight>((weights[i] - low[i]) >> 32);
    }
    vectorized<add_residues>(low.data(), matrix, of_low_.data());
    vectorized<add_low_words>(high.data(), matrix, of_high_.data());
  }

  std::vector<Residue> residues() const {
    std::vector<Residue> totals = of_low_;
    for (std::size_t j = 0; j < totals.size(); ++j) totals[j] += Residue{of_high_[j]} << 32;
    return totals;
  }

 private:
  std::vector<Residue> of_low_;
  std::vector<std::uint32_t> of_high_;
};

/// Adds one row. False, with totals that mean nothing, unless it holds exact integers.
bool add_weighted_integers(Weight weight, std::span<const float> row, Residue* __restrict totals) {
  int others = 0;
  for (std::size_t j = 0; j < row.size(); ++j) {
    const float small = std::abs(row[j]) < static_cast<float>(exact_limit) ? row[j] : 0;
    others |= static_cast<float>(static_cast<std::int32_t>(small)) == row[j] ? 0 : 1;
    totals[j] += times(weight, small);
  }
  return others == 0;
}

bool add_weighted_rows(std::span<const Weight> weights, RowReader rows,
                       std::vector<Residue>& totals) {
  for (Int row = 0; row < std::ssize(weights); ++row) {
    if (!vectorized<add_weighted_integers>(weights[row], rows.row(row), totals.data()))
      return false;
  }
  return true;
}

void add_bias(std::span<const Weight> weights, RowReader rows, std::vector<Residue>& totals) {
  if (!rows.has_constant_rows()) {
    add_weighted_rows(weights, std::move(rows), totals);
    return;
  }
  Residue sum = 0;
  for (Int row = 0; row < std::ssize(weights); ++row)
    sum += times(weights[row], rows.first_of(row));
  for (Residue& total : totals) total += sum;
}

bool confirms(const Product& product, const Tile& tile, std::span<const float> output) {
  const std::uint64_t seed = fresh_seed();
  std::vector<Weight> weights(tile.rows());
  for (Int row = 0; row < tile.rows(); ++row)
    weights[row] = static_cast<Weight>(split_mix::nth(seed, row));

  std::vector<Residue> actual(tile.columns());
  if (!add_weighted_rows(
          weights, {output, tile.offsets(row_major_strides(product.contraction.shape))}, actual))
    return false;

  // The strips have weights of their own, so one total serves for all.
  WideTotals products(tile.columns());
  std::vector<Residue> combined;
  tile.for_each_block(
      product.dense.view.numbers(), product.gathered.view.numbers(), [&](const Block& block) {
        combined.assign(block.depth, 0);
        vectorized<add_residues>(&weights[block.strip.first_row], block.dense, combined.data());
        products.add(combined, block.gathered);
      });
  std::vector<Residue> expected = products.residues();
  if (const std::optional<Broadcast>& bias = product.bias)
    add_bias(weights, {bias->view.numbers(), tile.offsets(bias->strides)}, expected);
  return actual == expected;
}

}  // namespace

bool projection_confirms(const Product& product, const Tensor& output) {
  if (!product.bare) return false;
  const MagnitudeRange bias =
      product.bias ? magnitude_range(product.bias->view.numbers()) : magnitude_range({});
  if (!product.dense.magnitude_range.integers() || !product.gathered.magnitude_range.integers() ||
      !product.dense.regular() || !product.gathered.regular() || !bias.integers() ||
      product.largest_sum() + bias.largest >= exact_limit ||
      std::max(product.dense.magnitude_range.largest, product.gathered.magnitude_range.largest) >=
          exact_limit)
    return false;
  const FloatView view(output);

  const std::vector<Box> boxes = tile_boxes(product.contraction, projected_rows, projected_columns);
  std::atomic<bool> confirmed = true;
  share_work(std::ssize(boxes), [&](Int i) {
    if (confirmed && !confirms(product, Tile(product.contraction, boxes[i]), view.numbers()))
      confirmed = false;
  });
  return confirmed;
}

}  // namespace tensorcheck::fast
