#include <cmath>

#include "reference/fast/inner/conversion.h"
#include "reference/fast/inner/kernels.h"
#include "reference/fast/inner/mapped.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck::fast {
namespace {

struct InnerMoments {
  Inner mean;
  Inner variance;
};

/// Those of the low ends, which are one choice of the elements.
InnerMoments moments_of(const Inner& x, const Shape& kept, bool rms) {
  const Arithmetic& arithmetic = x.arithmetic();
  const Int elements = x.size() / element_count(kept);
  const auto count = static_cast<double>(elements);
  const Inner mean =
      rms ? Inner(Numbers(kept, 0), arithmetic) : quotient(summed(x, kept), x.constant(count));
  Numbers centre = mean.low();
  if (!rms) {
    const Numbers total = folded<Plus>(x.low(), kept);
    centre = tabulated(kept, [=, sums = total.data()](Int i) { return sums[i] / count; });
  }
  const Numbers squares =
      folded<Plus>(x.shape(), kept, [low = x.low().data(), at = centre.data()](Int i, Int owner) {
        return (low[i] - at[owner]) * (low[i] - at[owner]);
      });
  const Numbers first = cut(x.low(), Box::whole(kept));
  const Numbers grid =
      grid_of_long_sums(squares, tabulated(kept, [one = first.data(), at = centre.data()](Int i) {
                          return (one[i] - at[i]) * (one[i] - at[i]);
                        }));
  const Inner variance =
      quotient(with_error_of_sum({squares, arithmetic}, squares, grid, Numbers({}, count)),
               x.constant(count));
  // As the reference has it around a mean that is not definite.
  return {mean, mapped(variance, mean, [=](Ends spread, Ends centres) {
            const double shift = radius(centres) * radius(centres);
            const double rounding = (count + 4) * f32_roundoff * least_size(spread);
            const Ends wider = in_range(widened(spread, shift > 0 ? shift + rounding : 0));
            return Ends{wider.low < 0 ? 0 : wider.low, wider.high};
          })};
}

Ends ends_of(const Bound& bound) {
  if (bound.unpredictable) return {unpredictable_end, unpredictable_end};
  if (!bound.has_numbers()) return {std::nan(""), std::nan("")};
  return bound.nan ? Ends{std::nan(""), bound.value} : Ends{bound.low, bound.high};
}

Real real_at(const Inner& x, Int i) {
  Bound bound = Bound::exactly(x.low()[i]);
  bound.include(x.high()[i]);
  return {bound, x.arithmetic()};
}

/// One largest float in a row allows its sum to overflow, which it seldom does.
Inner finite_part(const Inner& mean) {
  return mapped(mean, [](Ends x) {
    return Ends{std::abs(x.low) == infinity ? x.high : x.low,
                std::abs(x.high) == infinity ? x.low : x.high};
  });
}

/// The operands of the last step.
struct Affine {
  Inner x;
  Inner mean;
  Inner inverse_deviation;
  Inner scale;
  Inner shift;
};

/// As the reference's `normalized` short of overflow, without the roundings of its steps.
struct Normalizing {
  double x;
  Ends mean;
  Ends inverse;
  double scale;
  double shift;

  /// `least_mean` and `least_inverse` are the `least_size` of each.
  Ends ends(double least_mean, double least_inverse) const {
    const double below = x - mean.high;
    const double above = x - mean.low;
    const Ends scaled = spanning(lesser(below * inverse.low, below * inverse.high) * scale,
                                 greater(above * inverse.low, above * inverse.high) * scale);
    const double size =
        (std::abs(x) + least_mean) * least_inverse * std::abs(scale) + std::abs(shift);
    return widened({scaled.low + shift, scaled.high + shift},
                   2 * f32_roundoff * size + f32_min_normal);
  }
};

/// Of element `i`, with statistics `s` and channel `c`, where a step may overflow.
Ends extreme_ends(const Affine& in, Int i, Int s, Int c) {
  const Normalizing own{in.x.low()[i], in.mean.view()[s], in.inverse_deviation.view()[s],
                        in.scale.low()[c], in.shift.low()[c]};
  const auto [x, mean, inverse, scale, shift] = own;
  // NaN goes through each step.
  if (std::isnan(x) || std::isnan(mean.low) || std::isnan(inverse.low))
    return {x + mean.low + inverse.low, x + mean.low + inverse.low};
  const bool meets_no_nan = is_finite(inverse.low + inverse.high + scale + shift) &&
                            (x != mean.low || mean.is_wide()) &&
                            std::abs(x) + std::abs(mean.low) + std::abs(mean.high) < f32_max / 2;
  if (!meets_no_nan) {
    return ends_of(normalized(real_at(in.x, i), real_at(in.mean, s),
                              real_at(in.inverse_deviation, s), real_at(in.scale, c),
                              real_at(in.shift, c)));
  }
  // Then the reference allows anything where its steps may overflow, and else the usual error.
  const double gain = least_size(inverse) * std::abs(scale);
  const double steps =
      (std::abs(x) + least_size(mean)) * (gain + greater(least_size(inverse), std::abs(scale))) +
      std::abs(shift);
  if (usable_share * greater(gain, steps) > f32_max) return {unpredictable_end, unpredictable_end};
  return in_range(own.ends(least_size(mean), least_size(inverse)));
}

/// Those elements have an infinite low end.
void settle_extremes(const Affine& in, Inner& y) {
  const std::vector<Int> extremes =
      positions_where(y.size(), [low = y.low().data()](Int i) { return low[i] == infinity; });
  if (extremes.empty()) return;
  const Runs runs(y.shape(), {broadcast_strides(in.mean.shape(), y.shape()),
                              broadcast_strides(in.scale.shape(), y.shape())});
  for (const Int i : extremes) {
    const auto place_in = [&](Int tensor) {
      return runs.starts[tensor][i / runs.length] + i % runs.length * runs.steps[tensor];
    };
    y.writer().set(i, extreme_ends(in, i, place_in(0), place_in(1)));
  }
}

Inner normalized(const Affine& in) {
  const Shape& statistics = in.mean.shape();
  const auto means = in.mean.view();
  const auto inverses = in.inverse_deviation.view();
  const Numbers least_mean = tabulated(statistics, [=](Int s) { return least_size(means[s]); });
  const Numbers least_inverse =
      tabulated(statistics, [=](Int s) { return least_size(inverses[s]); });
  // Times 1 + |x| and 1 + |scale|, this exceeds each step of either order.
  const Numbers growth = tabulated(statistics, [=](Int s) {
    return (1 + std::abs(means[s].low) + std::abs(means[s].high)) *
           (1 + std::abs(inverses[s].low) + std::abs(inverses[s].high));
  });
  Inner y = in.x.blank(in.x.shape());
  for_each_broadcast(
      y.shape(), statistics, in.scale.shape(),
      [=, xs = in.x.low().data(), of_mean = least_mean.data(), of_inverse = least_inverse.data(),
       grows = growth.data(), scales = in.scale.low().data(), shifts = in.shift.low().data(),
       to = y.writer()](Int i, Int s, Int c) {
        const Normalizing own{xs[i], means[s], inverses[s], scales[c], shifts[c]};
        const Ends ends = own.ends(of_mean[s], of_inverse[s]);
        const bool is_moderate =
            (1 + std::abs(own.x)) * (1 + std::abs(own.scale)) * grows[s] + std::abs(own.shift) <
            f32_max / 4;
        to.set(i, {is_moderate ? ends.low : infinity, ends.high});
      });
  settle_extremes(in, y);
  return flushed(y, DType::f32);
}

}  // namespace

Arrangement arrangement_of(const Normalization& norm, const Shape& x) {
  const Int channels = x[norm.channel_axis(x)];
  const Int others = element_count(x) / channels;
  if (norm.kind == NormKind::layer) return {{others, channels}, {others, 1}, {1, channels}};
  const Int plane = others / x[0];
  if (norm.kind == NormKind::batch)
    return {{x[0], channels, plane}, {1, channels, 1}, {1, channels, 1}};
  const Int members = channels / norm.groups;
  return {
      {x[0], norm.groups, members, plane}, {x[0], norm.groups, 1, 1}, {1, norm.groups, members, 1}};
}

std::vector<Inner> compute(const Normalization& norm, const InnerOperands& in, const Shape& shape) {
  const Arrangement shapes = arrangement_of(norm, shape);
  const Inner x = in[0].reshaped(shapes.elements);
  const auto operand = [&](bool present, Int position, const Shape& own, double otherwise) {
    return present ? in[position].reshaped(own) : Inner(Numbers(own, otherwise), x.arithmetic());
  };
  const InnerMoments moments =
      norm.statistics == Statistics::given
          ? InnerMoments{operand(!norm.rms, norm.mean_operand(), shapes.statistics, 0),
                         operand(true, norm.variance_operand(), shapes.statistics, 0)}
          : moments_of(x, shapes.statistics, norm.rms);
  const Affine last{x, finite_part(moments.mean), 1 / sqrt(norm.epsilon + moments.variance),
                    operand(norm.scale, 1, shapes.channels, 1),
                    operand(norm.shift, norm.shift_operand(), shapes.channels, 0)};
  const Inner y = x.arithmetic().is_in_steps()
                      ? multiply_add(x - last.mean, last.inverse_deviation * last.scale, last.shift)
                      : normalized(last);
  std::vector results{y.reshaped(shape)};
  if (norm.statistics != Statistics::returned) return results;
  if (!norm.rms) results.push_back(moments.mean.reshaped(norm.statistics_shape(shape)));
  results.push_back(moments.variance.reshaped(norm.statistics_shape(shape)));
  return results;
}

Inner compute(const Softmax& op, const InnerOperands& in, const Shape& shape) {
  const Inner& x = in[0];
  const Shape kept = masked(shape, ~(Int{1} << op.axis));
  const Inner largest = greatest(x, kept);
  if (op.logarithm) {
    const Inner distances = x - largest;
    return distances - log(summed(exp(distances), kept));
  }
  // The roundings of the difference and of the quotient are small beside the errors of exp, and
  // without the first, a point needs one exponential.
  const auto less = [&](const Numbers& a, const Numbers& b) {
    Numbers y(shape);
    for_each_broadcast(shape, shape, kept,
                       [p = a.data(), q = b.data(), to = y.data()](Int i, Int, Int row) {
                         to[i] = p[i] - q[row];
                       });
    return y;
  };
  const Numbers low = less(x.low(), largest.high());
  const Inner powers =
      exp(Inner(low, x.is_point() ? low : less(x.high(), largest.low()), x.arithmetic()));
  return flushed(mapped(powers, 1 / summed(powers, kept),
                        [](Ends power, Ends share) {
                          return Ends{power.low * share.low, power.high * share.high};
                        }),
                 DType::f32);
}

}  // namespace tensorcheck::fast
