// A weight is largest when its own score is highest and all others are lowest, which gives its
// range without rounding. A kernel's exponentials, its rescalings and its sum then each add a
// relative error.

#include "reference/kernels/online_softmax.h"

#include <algorithm>
#include <ranges>

#include "reference/bounds/function_errors.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// A score that is surely so far above all others has all the weight, to the precision of f64.
constexpr double winning_margin = 40;

bool has_finite_maximum(const std::vector<Bound>& row) {
  const auto is_odd = [](const Bound& x) { return x.nan || x.high == infinity; };
  return std::ranges::none_of(row, is_odd) &&
         std::ranges::any_of(row, [](const Bound& x) { return x.low > -infinity; });
}

/// How often the running maximum grows near the final one. What came before an earlier step is
/// e^-20 of the result by then, and its error with it.
template <class Row>
double new_maxima(Row row, double largest) {
  double count = 0;
  double running = largest - 20;
  for (const Bound& x : row) {
    count += x.high > running ? 1 : 0;
    running = std::max(running, x.low);
  }
  // Beside a huge maximum, f64 loses the 20.
  return std::max(count, 1.0);
}

class RowOfWeights {
 public:
  RowOfWeights(const std::vector<Bound>& scores, bool weighs_a_sum, const Arithmetic& arithmetic)
      : scores_(scores),
        arithmetic_(arithmetic),
        errors_(arithmetic),
        count_(static_cast<double>(scores.size())),
        largest_(std::ranges::max(scores, {}, &Bound::high).high),
        surest_(std::ranges::max(scores, {}, &Bound::low).low),
        step_(Precision::of(arithmetic.intermediate().value_or(arithmetic.type()), arithmetic)),
        sum_(Precision::of(arithmetic.accumulator().value_or(arithmetic.type()), arithmetic)),
        negligible_(negligible_weight(step_.with(sum_), count_)) {
    const Numerics& numerics = arithmetic.numerics();
    has_winner_ = std::ranges::count_if(scores, [&](const Bound& x) {
                    return x.high >= surest_ - winning_margin;
                  }) == 1;
    rescalings_ = std::max(new_maxima(std::views::all(scores), largest_),
                           new_maxima(scores | std::views::reverse, largest_));
    blocks_ = weighs_a_sum ? count_ / shortest_block * numerics.relative_error : 0;
    absolute_ = (1 + rescalings_) * numerics.absolute_error;
    const double centre = std::ranges::max(scores, {}, &Bound::value).value;
    double weighted_error = 0;
    double terms = 0;
    for (const Bound& x : scores) {
      const Bound& power = powers_.emplace_back(
          std::exp(x.value - centre), std::exp(x.low - largest_), std::exp(x.high - largest_));
      total_ = {total_.value + power.value, total_.low + power.low, total_.high + power.high};
      weighted_error += power.high * error_at(x.high);
    }
    // A term moves a sum by at most its own size, so the negligible ones together count as one.
    for (const Bound& power : powers_) terms += power.high > negligible_ * total_.low ? 1 : 0;
    sum_roundoff_ = (terms + 1) * sum_.unit_roundoff;
    // The sum, its reciprocal and the product with that are rounded too.
    const double mean_error = has_winner_
                                  ? error_at(largest_) + share_of_losers() * error_at(-infinity)
                                  : std::fmin(weighted_error / total_.low, error_at(-infinity));
    shared_error_ = mean_error + sum_roundoff_ + 3 * step_.unit_roundoff;
  }

  Bound weight(Int i) const {
    const Bound& power = powers_[i];
    const double cancellation = count_ * 0x1p-52 * total_.high;
    const double least = wins(scores_[i].low)
                             ? 1 / (1 + share_of_losers())
                             : power.low / (power.low + (total_.high - power.high) + cancellation);
    // Scores near -1e38 are so uncertain that a power may underflow beside the highest, though its
    // own score may still win. No weight is more than its ratio to another.
    const double most = std::isnormal(power.high)
                            ? power.high / (power.high + (total_.low - power.low))
                            : std::exp(std::min(scores_[i].high - surest_, 0.0));
    const double underflow = 2 * arithmetic_.format().min_normal;
    Bound y{power.value / total_.value, least / growth(scores_[i].low),
            most * growth(scores_[i].high)};
    if (absolute_ > 0) y = widened(y, absolute_ * (1 + count_ * y.high));
    y.low = std::max(y.low - step_.underflow - underflow, absolute_ > 0 ? -absolute_ : 0);
    y.high += std::min(step_.underflow, y.high) + underflow;
    return sum_roundoff_ > most_telling_roundoff ? unpredictable(y) : y;
  }

  double negligible() const { return negligible_; }

 private:
  /// However uncertain such a score is, it is the kernel's maximum, and its exponent is zero.
  bool wins(double score) const { return has_winner_ && score >= surest_; }
  double share_of_losers() const { return count_ * std::exp(-winning_margin); }

  /// The relative error of one exponential, with the rescalings that follow it.
  double error_at(double score) const {
    const double distance = wins(score) ? 0 : std::min(largest_ - score, farthest_distance);
    return errors_.relative_exp(distance) + (distance + 1) * step_.unit_roundoff +
           rescalings_ * (errors_.relative_exp(0) + arithmetic_.unit_roundoff()) + blocks_;
  }
  /// An error of e may also divide by 1 - e, which is at most e^(e + e^2) here.
  double growth(double score) const {
    const double error = error_at(score) + shared_error_;
    return 1 + compounded(error * (1 + std::min(error, 0.5)));
  }

  const std::vector<Bound>& scores_;
  const Arithmetic& arithmetic_;
  FunctionErrors errors_;
  double count_;
  double largest_;
  double surest_;  ///< The largest score is at least this.
  Precision step_;
  Precision sum_;
  double negligible_;
  bool has_winner_ = false;
  double rescalings_ = 0;
  double blocks_ = 0;
  double absolute_ = 0;
  double sum_roundoff_ = 0;
  double shared_error_ = 0;
  std::vector<Bound> powers_;
  Bound total_;
};

std::vector<Bound> without_finite_maximum(const std::vector<Bound>& row, bool weighs_a_sum,
                                          const Arithmetic& arithmetic) {
  BoundTensor x(TensorType{arithmetic.type(), {std::ssize(row)}});
  x.elements = row;
  std::vector<Bound> y = evaluate(Softmax(), {&x}, arithmetic)[0].elements;
  if (weighs_a_sum || !arithmetic.numerics().non_finite)
    std::ranges::transform(y, y.begin(), unpredictable);
  return y;
}

}  // namespace

Polynomial online_softmax(const BoundTensor& scores, Int axis, bool weighs_a_sum,
                          const Arithmetic& arithmetic) {
  BoundTensor y(scores.type);
  std::vector<Int> left_out;
  std::vector<Bound> row;
  for (const auto& places : slices(scores.shape(), masked(scores.shape(), ~(Int{1} << axis)))) {
    row.clear();
    for (const Int i : places) row.push_back(scores[i]);
    if (row.empty()) continue;
    if (!has_finite_maximum(row)) {
      row = without_finite_maximum(row, weighs_a_sum, arithmetic);
      for (std::size_t k = 0; k < row.size(); ++k) y[places[k]] = row[k];
      continue;
    }
    const RowOfWeights weights(row, weighs_a_sum, arithmetic);
    for (Int k = 0; k < std::ssize(row); ++k) {
      Bound& weight = y[places[k]] = weights.weight(k);
      if (!weighs_a_sum || !(weight.magnitude() <= weights.negligible())) continue;
      // It moves a sum by its own size, and by as much again through a rounding that it tips.
      weight = widened(Bound::exactly(0), 2 * weights.negligible());
      left_out.push_back(places[k]);
    }
  }
  Polynomial weights = opened(y, arithmetic);
  for (const Int i : left_out) weights.grouping.terms[i] = {};
  return weights;
}

}  // namespace tensorcheck
