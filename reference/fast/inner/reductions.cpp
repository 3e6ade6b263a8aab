#include <cmath>
#include <optional>

#include "reference/fast/inner/conversion.h"
#include "reference/fast/inner/kernels.h"
#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {
namespace {

/// From so many terms on, their total and one of them show their grid well enough.
constexpr Int many_terms = 64;

/// As `Sum::total` has it for a narrow accumulator, short of its overflow.
Inner with_error_of_narrow_sum(const Inner& total, const Numbers& magnitude, const Numbers& grid,
                               const Numbers& nonzero, DType accumulator) {
  const double each = total.arithmetic().roundoff_to(accumulator);
  const FloatFormat& format = float_format(accumulator);
  return tabulated_like(total, [=, ends = total.view(), sizes = magnitude.data(),
                                grids = grid.data(), counts = nonzero.data(),
                                u = format.unit_roundoff, largest = format.max_finite / 2](Int i) {
    const bool rounds = (ends[i].is_wide() | (sizes[i] * u > grids[i])) & (sizes[i] <= largest);
    const double roundoff = rounds ? (counts[i] + 1) * each : 0;
    const Ends y = in_range(widened(ends[i], roundoff * (rounds ? sizes[i] : 0)));
    return Ends{roundoff > most_telling_roundoff ? unpredictable_end : y.low, y.high};
  });
}

/// In order, as the reference takes it, since a partial product may overflow.
Numbers product_in_order(const Numbers& x, const Shape& kept) {
  Numbers products(kept, 1);
  const Runs runs(x.shape(), {broadcast_strides(kept, x.shape())});
  const double* factor = x.data();
  for (const Int start : runs.starts[0]) {
    for (Int i = 0; i < runs.length; ++i) {
      double& product = products.data()[start + i * runs.steps[0]];
      product *= *factor++;
      if (std::abs(product) > f32_max) product *= infinity;
    }
  }
  return products;
}

/// From the ends that are nearer to zero, and from the others. Unless both give one float, the last
/// step was not exact, and the reference adds a rounding for each factor.
Inner multiplied(const Inner& x, const Shape& kept) {
  const auto by_size = [](Ends ends) {
    return std::abs(ends.low) > std::abs(ends.high) ? Ends{ends.high, ends.low} : ends;
  };
  const Inner products = (x.is_point() ? x : mapped(x, by_size)).each_end([&](const Numbers& end) {
    return product_in_order(end, kept);
  });
  const Inner span = mapped(products, [](Ends ends) { return spanning(ends.low, ends.high); });
  return reordered(rounded(span), x.size() / span.size() - 1);
}

Inner norm_of(const Reduce& op, const Inner& x, const Shape& kept) {
  const Inner p = x.constant(op.p);
  const Inner total = summed(pow(abs(x), p), kept);
  const bool root = op.kind == ReduceKind::norm_max || op.kind == ReduceKind::norm_sum;
  const bool at_least = op.kind == ReduceKind::norm_max || op.kind == ReduceKind::power_max;
  const Inner guarded = at_least ? max(total, x.constant(op.epsilon)) : op.epsilon + total;
  return root ? pow(abs(guarded), 1 / p) : guarded;
}

}  // namespace

Numbers grid_of_long_sums(const Numbers& total, const Numbers& one_term) {
  return tabulated(total.shape(), [sums = total.data(), terms = one_term.data()](Int i) {
    return lesser(lowest_bit(sums[i]), lowest_bit(terms[i]));
  });
}

Inner with_error_of_sum(const Inner& total, const Numbers& magnitude, const Numbers& grid,
                        const Numbers& terms) {
  Inner y = total.blank(total.shape());
  for_each_broadcast(y.shape(), y.shape(), terms.shape(),
                     [ends = total.view(), sizes = magnitude.data(), grids = grid.data(),
                      counts = terms.data(), to = y.writer()](Int i, Int, Int in_terms) {
                       const double rounding = f32_roundoff * sizes[i];
                       const bool inexact = ends[i].is_wide() | (rounding > grids[i]);
                       const double error = counts[in_terms] * rounding;
                       to.set(i,
                              in_range(widened(ends[i], (inexact & is_finite(error)) ? error : 0)));
                     });
  return flushed(y, DType::f32);
}

Inner summed(const Inner& x, const Shape& kept, const Numbers& terms) {
  const double* const low = x.low().data();
  const Inner total = x.each_end([&](const Numbers& end) { return folded<Plus>(end, kept); });
  const Numbers magnitude =
      folded<Plus>(x.shape(), kept, [=](Int i, Int) { return std::abs(low[i]); });
  const std::optional<DType> narrow = x.arithmetic().accumulator();
  const Numbers grid =
      x.size() >= many_terms * total.size() && !narrow
          ? grid_of_long_sums(total.low(), cut(x.low(), Box::whole(kept)))
          : folded<Least>(x.shape(), kept, [=](Int i, Int) { return lowest_bit(low[i]); });
  Inner wide = with_error_of_sum(total, magnitude, grid, terms);
  if (!narrow) return wide;
  const Numbers nonzero =
      folded<Plus>(x.shape(), kept, [=](Int i, Int) { return low[i] != 0 ? 1.0 : 0.0; });
  return either(wide, with_error_of_narrow_sum(total, magnitude, grid, nonzero, *narrow));
}

Inner summed(const Inner& x, const Shape& kept) {
  const Int terms = x.size() / element_count(kept);
  return summed(x, kept, Numbers({}, static_cast<double>(terms)));
}

Inner averaged(const Inner& sum, const Numbers& count) {
  return quotient(sum, rounded(Inner(count, sum.arithmetic())));
}

Inner greatest(const Inner& x, const Shape& kept, NanMode nan_mode) {
  return x.each_end([&](const Numbers& end) {
    return nan_mode == NanMode::propagate ? folded<Greatest>(end, kept)
                                          : folded<GreatestNumber>(end, kept);
  });
}

Inner compute(const Reduce& op, const InnerOperands& in, const Shape& shape) {
  const Int terms = in[0].size() / element_count(shape);
  switch (op.kind) {
    case ReduceKind::sum: return summed(in[0], shape);
    case ReduceKind::mean:
      return averaged(summed(in[0], shape), Numbers({}, static_cast<double>(terms)));
    case ReduceKind::product: return multiplied(in[0], shape);
    case ReduceKind::max: return greatest(in[0], shape, op.nan_mode);
    case ReduceKind::min: return -greatest(-in[0], shape, op.nan_mode);
    default: return norm_of(op, in[0], shape);
  }
}

Inner compute(const WeightedSum& op, const InnerOperands& in, const Shape& shape) {
  const Int size = element_count(shape);
  InnerOperands terms;
  for (const Inner& x : in) terms.push_back((op.weights[terms.size()] * x).reshaped({1, size}));
  return summed(concatenated(terms, 0, {std::ssize(terms), size}), {1, size}).reshaped(shape);
}

}  // namespace tensorcheck::fast
