#include "reference/fast/quick_accept.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/fast/product_bounds.h"
#include "reference/fast/selection.h"
#include "support/set_elements.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

/// Sums up to these are finite, in floats and in 32-bit integers.
constexpr double largest_real_sum = std::numeric_limits<float>::max();
constexpr double largest_integer_sum = 0x1p30;

/// For one row of a tile: the results for the sums, and for two more that rounding allows.
struct Results {
  explicit Results(Int columns)
      : allowed(columns), middle(columns), below(columns), above(columns), doubtful(columns) {}

  std::vector<double> allowed;  ///< The errors of the sums.
  std::vector<double> middle;
  std::vector<double> below;
  std::vector<double> above;
  std::vector<Int> doubtful;
};

void start(const double* __restrict values, double largest, Results& results) {
  const double* __restrict const allowed = results.allowed.data();
  double* __restrict const middle = results.middle.data();
  double* __restrict const below = results.below.data();
  double* __restrict const above = results.above.data();
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    const double value = values[j];
    const double sum = std::abs(value) < largest ? value : std::numeric_limits<double>::quiet_NaN();
    middle[j] = sum;
    below[j] = sum - allowed[j];
    above[j] = sum + allowed[j];
  }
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
Int flag_bare_sums(const double* values, const float* bias, const float* actual, Results& results) {
  constexpr double limit = largest_real_sum;
  const double* const allowed = results.allowed.data();
  Int* __restrict const doubtful = results.doubtful.data();
  const Int columns = std::ssize(results.middle);
  Int count = 0;
  for (Int j = 0; j < columns; ++j) {
    const double y = actual[j];
    const double error = std::abs(y - (values[j] + bias[j]));
    doubtful[j] = ((std::abs(y) <= limit) & (error <= allowed[j])) ? 0 : 1;
    count += doubtful[j];
  }
  if (count == 0) return 0;
  count = 0;
  for (Int j = 0; j < columns; ++j) {
    const double term = bias[j];
    const double total = values[j] + term;
    const double y = actual[j];
    const bool nearest = (std::abs(y) < limit) & (actual[j] == static_cast<float>(total));
    const bool overflows = (std::abs(term) <= limit) &
                           (((y > limit) & (total > limit)) | ((y < -limit) & (total < -limit)));
    const bool undefined = std::isnan(y) & std::isnan(total);
    doubtful[j] &= (nearest | overflows | undefined) ? 0 : 1;
    count += doubtful[j];
  }
  return count;
}

/// For a product whose `overflow_voids`. Returns how many are still doubtful.
Int clear_overflows(const double* values, const float* bias, Results& results) {
  Int* __restrict const doubtful = results.doubtful.data();
  Int count = 0;
  for (Int j = 0, columns = std::ssize(results.middle); j < columns; ++j) {
    doubtful[j] &= std::abs(values[j] + bias[j]) <= largest_real_sum ? 1 : 0;
    count += doubtful[j];
  }
  return count;
}

/// Below this magnitude, a result that is the nearest to an allowed number is itself allowed.
float plain_range(DType dtype) {
  // Past 2^24, a view has rounded an integer.
  if (!is_float(dtype)) return 0x1p24F;
  const FloatFormat& format = float_format(dtype);
  return format.has_sign ? static_cast<float>(format.max_finite) : 0;
}

/// Flags the doubtful elements of a tile, row by row.
class RowAcceptor {
 public:
  RowAcceptor(const TileSums& sums, const Output& output)
      : sums_(sums),
        product_(sums.product()),
        outputs_(output.numbers, sums.tile().offsets(row_major_strides(output.tensor.shape()))),
        no_bias_(sums.tile().columns()),
        scratch_(TensorType{output.tensor.dtype(), {sums.tile().columns()}}),
        results_(sums.tile().columns()) {
    if (const std::optional<Broadcast>& bias = product_.bias)
      bias_.emplace(bias->view.numbers(), sums.tile().offsets(bias->strides));
    for (const Step& step : *product_.steps)
      operands_.emplace_back(step.operand.view.numbers(),
                             sums.tile().offsets(step.operand.strides));
  }

  /// Returns how many are doubtful.
  Int flag(Int row) {
    const double* const values = &sums_.values()[row * sums_.tile().columns()];
    const float* const actual = outputs_.row(row).data();
    const DType dtype = scratch_.dtype();
    const float* const bias = bias_ ? bias_->row(row).data() : no_bias_.data();
    sums_.allowed_errors(row, bias, results_.allowed);
    if (product_.bare && dtype == DType::f32 && !product_.arithmetic.is_integer())
      return vectorized<flag_bare_sums>(values, bias, actual, results_);
    follow_steps(row, values);
    if (dtype != DType::f32) {
      round_all(results_.below, scratch_);
      round_all(results_.above, scratch_);
      results_.middle = results_.below;
    }
    const Int count = vectorized<flag_doubtful>(results_, actual, plain_range(dtype));
    return count > 0 && product_.overflow_voids
               ? vectorized<clear_overflows>(values, bias, results_)
               : count;
  }

  bool is_doubtful(Int column) const { return results_.doubtful[column] != 0; }

 private:
  void follow_steps(Int row, const double* values) {
    const bool integer = product_.arithmetic.is_integer();
    vectorized<start>(values, integer ? largest_integer_sum : largest_real_sum, results_);
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      const Step& step = (*product_.steps)[k];
      const float* const operand = operands_[k].row(row).data();
      for (std::vector<double>* points : {&results_.middle, &results_.below, &results_.above})
        step.apply(*points, operand);
    }
  }

  const TileSums& sums_;
  const Product& product_;
  std::vector<RowReader> operands_;
  RowReader outputs_;
  std::optional<RowReader> bias_;
  std::vector<float> no_bias_;
  Tensor scratch_;
  Results results_;
};

/// The elements that need a bound.
std::vector<Int> sift(const TileSums& sums, const Output& output) {
  const Int columns = sums.tile().columns();
  RowAcceptor rows(sums, output);
  std::vector<Int> doubtful;
  for (Int row = 0; row < sums.tile().rows(); ++row) {
    for (Int j = 0, left = rows.flag(row); left > 0; ++j) {
      if (!rows.is_doubtful(j)) continue;
      doubtful.push_back(row * columns + j);
      --left;
    }
  }
  return doubtful;
}

/// The elements of a tile that are not yet known to be right.
class Doubts {
 public:
  Doubts(const TileSums& sums, const Output& output)
      : sums_(&sums), output_(&output), elements_(sift(sums, output)) {
    if (!elements_.empty()) places_ = sums.tile().offsets(row_major_strides(output.tensor.shape()));
  }

  const std::vector<Int>& elements() const { return elements_; }

  /// Whether wider errors might clear more of them than it costs to measure those.
  bool are_many() const {
    const auto is_moderate = [&](Int i) {
      return std::abs(sums_->values()[i]) < ordinary_range &&
             std::isfinite(output_->numbers[place_of(i)]);
    };
    return std::ranges::count_if(elements_, is_moderate) * 100 > std::ssize(sums_->values());
  }

  /// `bounds` has one for each.
  void drop_those_within(const BoundTensor& bounds) {
    std::vector<Int> left;
    for (Int i = 0; i < bounds.size(); ++i) {
      if (!accepts(bounds[i], output_->tensor, place_of(elements_[i])))
        left.push_back(elements_[i]);
    }
    elements_ = std::move(left);
  }

 private:
  Int place_of(Int element) const {
    const Int columns = sums_->tile().columns();
    return places_.rows[element / columns] + places_.columns[element % columns];
  }

  const TileSums* sums_;
  const Output* output_;
  std::vector<Int> elements_;
  Offsets places_;
};

/// The reference's steps after the inner sums. They follow overflows and NaN, which plain numbers
/// do not. They are not told what went into a sum, and so allow less than after the real one.
BoundTensor inner_bounds(const TileSums& sums, const Call& call, std::span<const Int> elements) {
  const Product& product = sums.product();
  const Selection selection(call, product.chain, product.contraction.output, sums.tile(), elements);
  BoundTensor totals(TensorType{product.arithmetic.type(), {1, std::ssize(elements)}});
  for (Int i = 0; i < totals.size(); ++i) {
    Sum sum = sums.inner_sum(elements[i]);
    if (selection.bias().size() > 0) sum.add(selection.bias()[i], DType::f32);
    totals[i] = sum.total();
  }
  return selection.completed(std::move(totals));
}

}  // namespace

bool accept_quickly(TileSums& sums, const Call& call, const Output& output) {
  Doubts doubts(sums, output);
  if (!sums.measured() && doubts.are_many()) {
    sums.measure();
    doubts = Doubts(sums, output);
  }
  if (!doubts.elements().empty())
    doubts.drop_those_within(inner_bounds(sums, call, doubts.elements()));
  if (!doubts.elements().empty())
    doubts.drop_those_within(
        bounds_of(call, sums.product(), sums.tile(), doubts.elements(), false));
  return doubts.elements().empty();
}

}  // namespace tensorcheck::fast
