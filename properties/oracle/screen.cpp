#include "properties/oracle/screen.h"

#include <algorithm>
#include <cmath>

#include "properties/oracle/together.h"
#include "properties/values/set_elements.h"
#include "support/vector_code.h"

namespace tensorcheck::oracle {
namespace {

constexpr double unit_roundoff = 0x1p-24;
/// Far enough from overflow that the bound of a sum is finite, in floats and in 32-bit integers.
constexpr double largest_magnitude = 0x1p100;
constexpr double largest_integer_magnitude = 0x1p30;
/// So many elements of each tile get their real bound in any case, to see that it says something.
constexpr Int sampled_elements = 4;

/// For one row of a tile: the results for the true sums, and for two that rounding allows.
struct Results {
  explicit Results(Int columns)
      : middle(columns), below(columns), above(columns), squares(columns), doubtful(columns) {}

  std::vector<double> middle;
  std::vector<double> below;
  std::vector<double> above;
  std::vector<double> squares;
  std::vector<Int> doubtful;
};

/// K u times the magnitudes is less than `Sum::total` allows, unless it takes the sum for exact.
TENSORCHECK_VECTOR_CODE
void start(const double* values, const double* magnitudes, const double* terms, double grid,
           double largest, Results& results) {
  double* __restrict const middle = results.middle.data();
  double* __restrict const below = results.below.data();
  double* __restrict const above = results.above.data();
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    const double rounding = unit_roundoff * magnitudes[j];
    const double allowed = rounding <= grid ? 0 : terms[j] * rounding;
    middle[j] = magnitudes[j] < largest ? values[j] : std::numeric_limits<double>::quiet_NaN();
    below[j] = middle[j] - allowed;
    above[j] = middle[j] + allowed;
  }
}

/// A step of a product that `shows_its_sums` adds a term, or is a relu.
TENSORCHECK_VECTOR_CODE
void follow_squares(const Step& step, const float* operands, Results& results) {
  double* __restrict const squares = results.squares.data();
  const double* const middle = results.middle.data();
  const bool adds = step.function == Step::Function::add;
  const double scale = step.scale;
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    const double term = scale * operands[j];
    squares[j] = adds ? squares[j] + term * term : middle[j] > 0 ? squares[j] : 0;
  }
}

TENSORCHECK_VECTOR_CODE
void count_together(const Results& results, const float* actual, const double* terms,
                    Screened& screened) {
  Int judged = 0;
  Int unusual = 0;
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    const double squares = results.squares[j];
    const double error = actual[j] - results.middle[j];
    const bool usual = error * error <= squared_usual_error(terms[j], squares);
    judged += ((squares != 0) & (squares < largest_magnitude)) ? 1 : 0;
    unusual += ((squares == 0) | usual) ? 0 : 1;
  }
  screened.judged_together += judged;
  screened.unusual += unusual;
}

/// Returns how many are doubtful. Comparisons with NaN fail, which makes it doubtful too.
TENSORCHECK_VECTOR_CODE
Int flag_doubtful(Results& results, const float* actual, float largest) {
  Int* __restrict const doubtful = results.doubtful.data();
  Int count = 0;
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    const double y = actual[j];
    const double below = results.below[j];
    const double above = results.above[j];
    const bool between = ((below <= y) & (y <= above)) | ((above <= y) & (y <= below));
    const bool nearest = actual[j] == static_cast<float>(results.middle[j]);
    const bool in_range = std::abs(actual[j]) < largest;
    doubtful[j] = ((between | nearest) & in_range) ? 0 : 1;
    count += doubtful[j];
  }
  return count;
}

/// Every way of rounding but toward zero allows the nearest value. NaN stays NaN.
void round_all(std::vector<double>& numbers, Tensor& scratch) {
  set_elements(scratch, 0, numbers);
  const FloatView view(scratch);
  const std::span<const float> rounded = view.numbers();
  for (std::size_t j = 0; j < numbers.size(); ++j)
    numbers[j] = std::isnan(numbers[j]) ? numbers[j] : rounded[j];
}

}  // namespace

std::optional<Screened> screen(const TileSums& sums, const Call& call, const Tensor& output,
                               std::span<const float> numbers) {
  const Product& product = sums.product();
  const Tile& tile = sums.tile();
  const Int columns = tile.columns();
  const bool together = !sums.squares().empty();
  const bool irregular = !sums.irregular_terms().empty();
  if (together && irregular) return std::nullopt;
  const bool integer = product.arithmetic.is_integer();
  // Past 2^24, `numbers` has rounded an integer.
  const float largest_output = is_float(output.dtype()) ? 0x1p127F : 0x1p24F;

  std::vector<RowReader> operands;
  for (const Step& step : *product.steps)
    operands.emplace_back(step.operand.view.numbers(), tile.offsets(step.operand.strides));
  const Offsets places = tile.offsets(row_major_strides(output.shape()));
  RowReader outputs(numbers, places);
  const std::vector<double> terms(sums.terms().begin(), sums.terms().end());
  Tensor scratch(TensorType{output.dtype(), {columns}});
  Results results(columns);
  Screened screened;
  std::vector<Int> doubtful;
  for (Int row = 0; row < tile.rows(); ++row) {
    const Int first = row * columns;
    start(&sums.values()[first], &sums.magnitudes()[first], terms.data(),
          integer ? infinity : product.grid(),
          integer ? largest_integer_magnitude : largest_magnitude, results);
    if (together) std::copy_n(&sums.squares()[first], columns, results.squares.begin());
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Step& step = (*product.steps)[k];
      const float* const operand = operands[k].row(row).data();
      for (std::vector<double>* points : {&results.middle, &results.below, &results.above})
        step.apply(*points, operand);
      if (together) follow_squares(step, operand, results);
    }
    const float* const actual = outputs.row(row).data();
    if (together) count_together(results, actual, terms.data(), screened);
    if (output.dtype() != DType::f32) {
      round_all(results.below, scratch);
      round_all(results.above, scratch);
      results.middle = results.below;
    }
    if (flag_doubtful(results, actual, largest_output) == 0 && !irregular &&
        first >= sampled_elements)
      continue;
    for (Int j = 0; j < columns; ++j) {
      if (results.doubtful[j] != 0 || first + j < sampled_elements ||
          (irregular && sums.irregular_terms()[first + j] != 0))
        doubtful.push_back(first + j);
    }
  }

  const BoundTensor bounds = sums.bounds_of(call, doubtful);
  for (Int i = 0; i < bounds.size(); ++i) {
    if (!accepts(bounds[i], output,
                 places.rows[doubtful[i] / columns] + places.columns[doubtful[i] % columns]))
      return std::nullopt;
    screened.informative += informative(bounds[i], output.dtype()) ? 1 : 0;
  }
  return screened;
}

}  // namespace tensorcheck::oracle
