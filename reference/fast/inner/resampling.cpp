#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/fast/inner/any_order.h"
#include "reference/fast/inner/kernels.h"
#include "reference/fast/inner/mapped.h"
#include "reference/fast/inner/taps.h"

namespace tensorcheck::fast {
namespace {

/// With the reference's own bounds on the weights along each axis.
Taps linear_taps(const Shape& x, const Shape& y, const Arithmetic& arithmetic) {
  std::vector<AxisTaps> axes;
  for (Int d = 2; d < rank(x); ++d) {
    AxisTaps& along = axes.emplace_back(y[d]);
    for (Int o = 0; o < y[d]; ++o) {
      for (const auto& [cell, weight] :
           samples_along(Interpolation::linear, o, y[d], x[d], arithmetic))
        along[o].push_back({cell, {weight.bound().low, weight.bound().high}});
    }
  }
  return {y, std::move(axes)};
}

/// The span of the cells that may be the nearest. Beside NaN there is room for just one number.
Inner nearest_of(const Resample& op, const Inner& x, const Shape& shape) {
  const Taps taps(shape, nearest_cells(op, x.shape(), x.arithmetic()));
  Inner cells = taps.gathered(x, -infinity);
  if (cells.shape() == taps.kept()) return cells;
  const Inner span((-greatest(taps.gathered(-x, -infinity), taps.kept())).low(),
                   greatest(cells, taps.kept()).high(), x.arithmetic());
  const Inner first(cut(cells.high(), Box::whole(taps.kept())), x.arithmetic());
  return mapped(span, first, [](Ends all, Ends likeliest) {
    return Ends{all.low, std::isnan(all.high) ? likeliest.high : all.high};
  });
}

Inner interpolated(const Taps& taps, Int axes, const Inner& x) {
  const Inner weights = taps.weights(x.arithmetic());
  const auto sum_of = [&](const Inner& cells) {
    const Inner sum = summed(reordered(weights * cells, axes), taps.kept(), taps.counts());
    // Any of the terms of a sum that is not exact may underflow.
    return mapped(sum, [underflow = underflow_error(x.arithmetic())](Ends ends) {
      return widened(ends, ends.is_wide() ? underflow : 0);
    });
  };
  const Inner cells = taps.gathered(x);
  if (is_finite(folded<Plus>(x.low(), {})[0])) return sum_of(cells);

  // Where a cell is not finite, it is left out if its weight may be zero, and NaN is allowed too.
  const Inner counted = mapped(weights, cells, [](Ends weight, Ends cell) {
    const bool is_left_out = (weight.low <= 0) & !is_finite(cell.low);
    return Ends{is_left_out ? 0 : cell.low, is_left_out ? 0 : cell.high};
  });
  return mapped(sum_of(counted), Inner(folded<Plus>(counted.low(), taps.kept()), x.arithmetic()),
                [](Ends y, Ends plain) {
                  return Ends{is_finite(plain.low) ? y.low : 0 * plain.low, y.high};
                });
}

}  // namespace

Inner compute(const Resample& op, const InnerOperands& in, const Shape& shape) {
  const Inner& x = in[0];
  if (op.interpolation == Interpolation::nearest) return nearest_of(op, x, shape).reshaped(shape);
  return interpolated(linear_taps(x.shape(), shape, x.arithmetic()), rank(op.sizes), x)
      .reshaped(shape);
}

Inner differentiate(const Resample& op, const InnerOperands& in, const Shape& shape) {
  const Inner& dy = in[0];
  const bool is_linear = op.interpolation == Interpolation::linear;
  const Taps taps = is_linear ? linear_taps(shape, dy.shape(), dy.arithmetic())
                              : Taps(dy.shape(), nearest_cells(op, shape, dy.arithmetic()));
  const Taps back = taps.transposed(shape);
  const InnerAnyOrder terms =
      is_linear ? InnerAnyOrder(back.gathered(dy)) * InnerAnyOrder(back.weights(dy.arithmetic()))
                : InnerAnyOrder(back.gathered(share_among(dy, taps.counts().reshaped(op.sizes))));
  return terms.total(back.kept(), back.counts()).bound().reshaped(shape);
}

}  // namespace tensorcheck::fast
