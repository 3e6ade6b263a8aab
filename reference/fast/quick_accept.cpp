#include "reference/fast/quick_accept.h"

#include <algorithm>
#include <cmath>

#include "reference/fast/together.h"
#include "support/set_elements.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

constexpr double unit_roundoff = 0x1p-24;
/// Far enough from overflow that the bound of a sum is finite, in floats and in 32-bit integers.
constexpr double largest_magnitude = 0x1p100;
constexpr double largest_integer_magnitude = 0x1p30;
constexpr Int probed_elements = 4;

/// For one row of a tile: the results for the true sums, and for two that rounding allows.
struct Results {
  explicit Results(Int columns)
      : magnitudes(columns),
        middle(columns),
        below(columns),
        above(columns),
        squares(columns),
        doubtful(columns) {}

  std::vector<double> magnitudes;
  std::vector<double> middle;
  std::vector<double> below;
  std::vector<double> above;
  std::vector<double> squares;
  std::vector<Int> doubtful;
};

/// K u times the magnitudes is less than `Sum::total` allows, unless it takes the sum for exact.
double allowed_error(double magnitudes, double terms, double grid) {
  const double rounding = unit_roundoff * magnitudes;
  return rounding <= grid ? 0 : terms * rounding;
}

void start(const double* __restrict values, const double* __restrict terms, double grid,
           double largest, Results& results) {
  const double* __restrict const magnitudes = results.magnitudes.data();
  double* __restrict const middle = results.middle.data();
  double* __restrict const below = results.below.data();
  double* __restrict const above = results.above.data();
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    const double allowed = allowed_error(magnitudes[j], terms[j], grid);
    const double value = values[j];
    const double sum = magnitudes[j] < largest ? value : std::numeric_limits<double>::quiet_NaN();
    middle[j] = sum;
    below[j] = sum - allowed;
    above[j] = sum + allowed;
  }
}

/// A step of a product that `shows_its_sums` adds a term, or is a relu.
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

void count_together(const Results& results, const float* actual, const double* terms,
                    AcceptedTile& accepted) {
  Int judged = 0;
  Int unusual = 0;
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    const double squares = results.squares[j];
    const double error = actual[j] - results.middle[j];
    const bool usual = error * error <= squared_usual_error(terms[j], squares);
    judged += ((squares != 0) & (squares < largest_magnitude)) ? 1 : 0;
    unusual += usual ? 0 : 1;
  }
  accepted.judged_together += judged;
  accepted.unusual += unusual;
}

/// Returns how many are doubtful. Comparisons with NaN fail, which makes it doubtful too.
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

/// All of the above at once, for f32 sums whose only step adds a bias. That is a term of the
/// sum, so this also follows a total up to the limit of f32, and to infinity past it.
Int flag_bare_sums(const double* values, const float* bias, const float* actual,
                   const double* terms, double grid, Results& results) {
  constexpr double limit = std::numeric_limits<float>::max();
  const double* const magnitudes = results.magnitudes.data();
  double* __restrict const middle = results.middle.data();
  double* __restrict const squares = results.squares.data();
  Int* __restrict const doubtful = results.doubtful.data();
  const Int columns = std::ssize(results.middle);
  Int count = 0;
  for (Int j = 0; j < columns; ++j) {
    const double term = bias[j];
    const double total = values[j] + term;
    const double y = actual[j];
    const double allowed = allowed_error(magnitudes[j], terms[j], grid);
    middle[j] = total;
    squares[j] += term * term;
    const double error = std::abs(y - total);
    doubtful[j] = ((std::abs(y) <= limit) & (error <= allowed)) ? 0 : 1;
    count += doubtful[j];
  }
  if (count == 0) return 0;
  count = 0;
  for (Int j = 0; j < columns; ++j) {
    const double term = bias[j];
    const double total = middle[j];
    const double y = actual[j];
    const bool nearest = (std::abs(y) < limit) & (actual[j] == static_cast<float>(total));
    const bool overflows = (std::abs(term) <= limit) &
                           (((y > limit) & (total > limit)) | ((y < -limit) & (total < -limit)));
    doubtful[j] &= (nearest | overflows) ? 0 : 1;
    count += doubtful[j];
  }
  return count;
}

/// Below this magnitude, a result that is the nearest to an allowed number is itself allowed.
float plain_range(DType dtype) {
  // Past 2^24, a view has rounded an integer.
  if (!is_float(dtype)) return 0x1p24F;
  const FloatFormat& format = float_format(dtype);
  if (format.has_infinity) return 0x1p127F;
  return format.has_sign ? static_cast<float>(format.max_finite) : 0;
}

/// Flags the doubtful elements of a tile, row by row.
class RowAcceptor {
 public:
  RowAcceptor(const TileSums& sums, const Output& output)
      : sums_(sums),
        product_(sums.product()),
        outputs_(output.numbers, sums.tile().offsets(row_major_strides(output.tensor.shape()))),
        terms_(sums.terms().begin(), sums.terms().end()),
        no_bias_(terms_.size()),
        scratch_(TensorType{output.tensor.dtype(), {sums.tile().columns()}}),
        results_(sums.tile().columns()) {
    for (const Step& step : *product_.steps)
      operands_.emplace_back(step.operand.view.numbers(),
                             sums.tile().offsets(step.operand.strides));
  }

  /// Returns how many are doubtful.
  Int flag(Int row, AcceptedTile& accepted) {
    const double* const values = &sums_.values()[row * sums_.tile().columns()];
    const float* const actual = outputs_.row(row).data();
    const DType dtype = scratch_.dtype();
    const bool bare = product_.bare && dtype == DType::f32 && !product_.arithmetic.is_integer();
    sums_.least_scales(row, results_.magnitudes, results_.squares);
    Int count = 0;
    if (bare) {
      const float* const bias = operands_.empty() ? no_bias_.data() : operands_[0].row(row).data();
      count = vectorized<flag_bare_sums>(values, bias, actual, terms_.data(), product_.grid(),
                                         results_);
    } else {
      follow_steps(row, values);
    }
    if (sums_.with_squares()) vectorized<count_together>(results_, actual, terms_.data(), accepted);
    if (bare) return count;
    if (dtype != DType::f32) {
      round_all(results_.below, scratch_);
      round_all(results_.above, scratch_);
      results_.middle = results_.below;
    }
    return vectorized<flag_doubtful>(results_, actual, plain_range(dtype));
  }

  bool is_doubtful(Int column) const { return results_.doubtful[column] != 0; }

 private:
  void follow_steps(Int row, const double* values) {
    const bool integer = product_.arithmetic.is_integer();
    vectorized<start>(values, terms_.data(), integer ? infinity : product_.grid(),
                      integer ? largest_integer_magnitude : largest_magnitude, results_);
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      const Step& step = (*product_.steps)[k];
      const float* const operand = operands_[k].row(row).data();
      for (std::vector<double>* points : {&results_.middle, &results_.below, &results_.above})
        step.apply(*points, operand);
      if (sums_.with_squares()) vectorized<follow_squares>(step, operand, results_);
    }
  }

  const TileSums& sums_;
  const Product& product_;
  std::vector<RowReader> operands_;
  RowReader outputs_;
  std::vector<double> terms_;
  std::vector<float> no_bias_;
  Tensor scratch_;
  Results results_;
};

/// Adds the elements that need their real bound to `doubtful`, in order.
AcceptedTile sift(const TileSums& sums, const Output& output, Int probed,
                  std::vector<Int>& doubtful) {
  const Int columns = sums.tile().columns();
  const bool irregular = !sums.irregular_terms().empty();
  RowAcceptor rows(sums, output);
  AcceptedTile accepted;
  for (Int row = 0; row < sums.tile().rows(); ++row) {
    const Int first = row * columns;
    if (rows.flag(row, accepted) == 0 && !irregular && first >= probed) continue;
    for (Int j = 0; j < columns; ++j) {
      if (rows.is_doubtful(j) || first + j < probed ||
          (irregular && sums.irregular_terms()[first + j] != 0))
        doubtful.push_back(first + j);
    }
  }
  return accepted;
}

/// A sample does not show that a sum is small enough to have a finite bound.
bool needs_measuring(const TileSums& sums) {
  const double largest = sums.product().largest_sum();
  return sums.product().arithmetic.is_integer()
             ? largest >= largest_integer_magnitude
             : sums.with_squares() && largest * largest >= largest_magnitude;
}

}  // namespace

std::optional<AcceptedTile> accept_quickly(TileSums& sums, const Call& call, const Output& output,
                                           bool probes) {
  if (sums.with_squares() && !sums.irregular_terms().empty()) return std::nullopt;
  if (needs_measuring(sums)) sums.measure();
  std::vector<Int> doubtful;
  AcceptedTile accepted = sift(sums, output, probes ? probed_elements : 0, doubtful);
  if (!sums.measured() && (accepted.margin() < 0 || sums.are_many(std::ssize(doubtful)))) {
    sums.measure();
    return accept_quickly(sums, call, output, probes);
  }
  if (doubtful.empty()) return accepted;

  const Int columns = sums.tile().columns();
  const Offsets places = sums.tile().offsets(row_major_strides(output.tensor.shape()));
  const BoundTensor bounds = sums.bounds_of(call, doubtful);
  for (Int i = 0; i < bounds.size(); ++i) {
    if (!accepts(bounds[i], output.tensor,
                 places.rows[doubtful[i] / columns] + places.columns[doubtful[i] % columns]))
      return std::nullopt;
    accepted.informative += informative(bounds[i], output.tensor.dtype()) ? 1 : 0;
  }
  return accepted;
}

}  // namespace tensorcheck::fast
