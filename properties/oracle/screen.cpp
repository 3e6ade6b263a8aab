#include "properties/oracle/screen.h"

#include <cmath>

#include "properties/oracle/together.h"
#include "support/vector_code.h"

namespace tensorcheck::oracle {
namespace {

constexpr double unit_roundoff = 0x1p-24;
/// Far enough from overflow that the bound of a sum is finite.
constexpr double largest_magnitude = 0x1p100;

struct Row {
  Int columns;
  const float* actual;
  const float* bias;
  const double* values;
  const double* magnitudes;
  const double* terms;
};

/// Flags the elements that are not within K u times their magnitudes, which is less than
/// `Sum::total` allows unless it takes the sum for exact. Returns how many there are.
TENSORCHECK_VECTOR_CODE
Int flag_doubtful(const Row row, double grid, Int* __restrict doubtful) {
  Int count = 0;
  for (Int j = 0; j < row.columns; ++j) {
    const double bias = row.bias[j];
    const double rounding = unit_roundoff * (row.magnitudes[j] + std::abs(bias));
    const double allowed = rounding <= grid ? 0 : row.terms[j] * rounding;
    const double error = std::abs(row.actual[j] - (row.values[j] + bias));
    doubtful[j] = (error <= allowed) & (error < infinity) ? 0 : 1;
    count += doubtful[j];
  }
  return count;
}

TENSORCHECK_VECTOR_CODE
void count_together(const Row row, const double* squares, Screened& screened) {
  Int judged = 0;
  Int beyond = 0;
  for (Int j = 0; j < row.columns; ++j) {
    const double bias = row.bias[j];
    const double all_squares = squares[j] + bias * bias;
    const double error = row.actual[j] - (row.values[j] + bias);
    judged += (all_squares != 0) & (row.magnitudes[j] + std::abs(bias) < largest_magnitude) ? 1 : 0;
    beyond += error * error <= squared_usual_error(row.terms[j], all_squares) ? 0 : 1;
  }
  screened.judged_together += judged;
  screened.unusual += beyond;
}

}  // namespace

std::optional<Screened> screen(const TileSums& sums, std::span<const float> output) {
  const Product& product = sums.product();
  const Tile& tile = sums.tile();
  const Int columns = tile.columns();
  const bool with_squares = !sums.squares().empty();
  if (with_squares && !sums.irregular_terms().empty()) return std::nullopt;
  const std::vector<Int> no_strides(tile.box().size.size());
  const Offsets bias_offsets = tile.offsets(product.bias ? product.bias->strides : no_strides);
  const float no_bias = 0;
  RowReader biases(product.bias ? product.bias->view.numbers() : std::span(&no_bias, 1),
                   bias_offsets);
  RowReader outputs(output, tile.offsets(row_major_strides(product.contraction.shape)));
  const std::vector<double> terms(sums.terms().begin(), sums.terms().end());

  Screened screened;
  std::vector<Int> doubtful(columns);
  for (Int r = 0; r < tile.rows(); ++r) {
    const Row row{columns,
                  outputs.row(r).data(),
                  biases.row(r).data(),
                  &sums.values()[r * columns],
                  &sums.magnitudes()[r * columns],
                  terms.data()};
    const Int* const irregular =
        sums.irregular_terms().empty() ? nullptr : &sums.irregular_terms()[r * columns];
    const bool looks_closer =
        flag_doubtful(row, product.grid(), doubtful.data()) > 0 || irregular != nullptr;
    for (Int j = 0; j < columns && looks_closer; ++j) {
      if (doubtful[j] == 0 && (irregular == nullptr || irregular[j] == 0)) continue;
      const Bound bound =
          sums.sum_at(r, j,
                      product.bias
                          ? &product.bias->bounds[bias_offsets.rows[r] + bias_offsets.columns[j]]
                          : nullptr)
              .total();
      if (!bound.unpredictable &&
          !(std::isnan(row.actual[j]) ? bound.nan : bound.contains(row.actual[j])))
        return std::nullopt;
    }
    for (Int j = 0; j < columns && screened.informative == 0; ++j) {
      if (row.magnitudes[j] + std::abs(row.bias[j]) < largest_magnitude &&
          (irregular == nullptr || irregular[j] == 0) &&
          (!product.bias ||
           product.bias->bounds[bias_offsets.rows[r] + bias_offsets.columns[j]].finite()))
        ++screened.informative;
    }
    if (with_squares) count_together(row, &sums.squares()[r * columns], screened);
  }
  return screened;
}

}  // namespace tensorcheck::oracle
