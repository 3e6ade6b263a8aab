// As reference/kernels/online_softmax.cpp, with each of its errors at its least: one rescaling, and
// the shared error of the largest weight.

#include "reference/bounds/function_errors.h"
#include "reference/fast/inner/mapped.h"
#include "reference/fast/inner/polynomial.h"
#include "reference/fast/vector_math.h"
#include "reference/kernels/online_softmax.h"

namespace tensorcheck::fast {
namespace {

/// Scores that are less certain are taken at their low ends, so that no sum of powers underflows.
constexpr double widest_doubt = 300;

/// What follows from the arithmetic and the length of the rows.
struct WeightErrors {
  WeightErrors(const Arithmetic& arithmetic, double length, bool weighs_a_sum)
      : errors(arithmetic),
        count(length),
        step(Precision::of(arithmetic.intermediate().value_or(DType::f32), arithmetic)),
        sum(Precision::of(arithmetic.accumulator().value_or(DType::f32), arithmetic)),
        negligible(negligible_weight(step.with(sum), length)),
        absolute(2 * arithmetic.numerics().absolute_error),
        rescaling(
            errors.relative_exp(0) + f32_roundoff +
            (weighs_a_sum ? length / shortest_block * arithmetic.numerics().relative_error : 0)) {}

  double of_power(double distance) const {
    return errors.relative_exp(distance) + (distance + 1) * step.unit_roundoff + rescaling;
  }

  /// `powers` are those of its own score, and `totals` those of all.
  Ends weight(Ends powers, Ends totals, double distance, double terms) const {
    const double sum_roundoff = (terms + 1) * sum.unit_roundoff;
    const double growth = 1 + usable_share_of_function * (of_power(distance) + of_power(0) +
                                                          sum_roundoff + 3 * step.unit_roundoff);
    // The others' powers come from a difference, whose own error must not widen the range.
    const double cancellation = count * 0x1p-50;
    const double most_of_others = greater(totals.high * (1 - cancellation) - powers.high, 0);
    const double least_of_others = totals.low * (1 + cancellation) - powers.low;
    const double least = powers.low / ((powers.low + most_of_others + 0x1p-1000) * growth);
    const double most = powers.high * growth / (powers.high + least_of_others);
    const Ends y = widened({least, most}, absolute * (1 + count * most) + 2 * f32_min_normal);
    const double low = greater(-usable_share * absolute, y.low - usable_share * step.underflow);
    return {sum_roundoff > most_telling_roundoff ? unpredictable_end : low,
            y.high + usable_share * lesser(step.underflow, most)};
  }

  FunctionErrors errors;
  double count;
  Precision step;
  Precision sum;
  double negligible;
  double absolute;
  double rescaling;
};

}  // namespace

InnerValue online_weights(const Inner& scores, Int axis, bool weighs_a_sum) {
  const Arithmetic& arithmetic = scores.arithmetic();
  const Shape& shape = scores.shape();
  const Shape kept = masked(shape, ~(Int{1} << axis));
  const auto score = scores.view();
  const Numbers surest = folded<Greatest>(
      shape, kept, [=](Int i, Int) { return spanning(score.high[i], score.low[i]).low; });
  const Numbers largest = folded<Greatest>(
      shape, kept, [=](Int i, Int) { return Greatest()(score.low[i], score.high[i]); });
  const double* const sure = surest.data();
  const double* const top = largest.data();

  Inner powers = scores.blank(shape);
  const auto power = powers.writer();
  for_each_broadcast(shape, shape, kept, [=](Int i, Int, Int row) {
    const Ends own = spanning(score.low[i], score.high[i]);
    const bool is_narrow = top[row] - sure[row] < widest_doubt;
    power.set(i, {own.low - sure[row], (is_narrow ? own.high : own.low) - sure[row]});
  });
  apply_each(Elementary::exp, powers.low().span(), power.low);
  apply_each(Elementary::exp, powers.high().span(), power.high);
  const Inner totals = powers.each_end([&](const Numbers& end) { return folded<Plus>(end, kept); });
  const auto total = totals.view();

  const WeightErrors errors(arithmetic, static_cast<double>(shape[axis]), weighs_a_sum);
  const Numbers terms = folded<Plus>(
      shape, kept, [=, least = errors.negligible / usable_share_of_function](Int i, Int row) {
        return power.high[i] > least * total.low[row] ? 1.0 : 0.0;
      });
  // In a row without a finite maximum, the plain form gives NaN.
  const double undefined =
      weighs_a_sum || !arithmetic.numerics().non_finite ? unpredictable_end : std::nan("");
  Inner weights = scores.blank(shape);
  for_each_broadcast(
      shape, shape, kept, [=, counts = terms.data(), to = weights.writer()](Int i, Int, Int row) {
        const double distance =
            lesser(greater(sure[row] - greater(score.low[i], score.high[i]), 0), farthest_distance);
        const Ends y = errors.weight(power[i], total[row], distance, counts[row]);
        const bool is_defined = is_finite(top[row]) & is_finite(sure[row]);
        const double otherwise = is_finite(top[row]) ? std::nan("") : undefined;
        to.set(i, {is_defined ? y.low : otherwise, is_defined ? y.high : otherwise});
      });

  InnerValue y = opened({weights});
  if (!weighs_a_sum) return y;
  // A weight that the reference may have left out is no term.
  for_each_index(weights.size(),
                 [most = errors.negligible / usable_share_of_function, high = weights.high().data(),
                  magnitude = y.terms->magnitude.data(), grid = y.terms->grid.data()](Int i) {
                   const double own = magnitude[i];
                   magnitude[i] = high[i] > most ? own : 0;
                   grid[i] = magnitude[i] > 0 ? 0 : infinity;
                 });
  return y;
}

}  // namespace tensorcheck::fast
