#include <algorithm>
#include <utility>

#include "reference/fast/inner/conversion.h"
#include "reference/fast/inner/kernels.h"
#include "reference/fast/inner/mapped.h"
#include "reference/kernels/kernels.h"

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

Inner averaged(const Inner& sum, const Numbers& count) {
  return quotient(sum, rounded(Inner(count, sum.arithmetic())));
}

Inner norm_of(const Reduce& op, const Inner& x, const Shape& kept) {
  const Inner p = x.constant(op.p);
  const Inner total = summed(pow(abs(x), p), kept);
  const bool root = op.kind == ReduceKind::norm_max || op.kind == ReduceKind::norm_sum;
  const bool at_least = op.kind == ReduceKind::norm_max || op.kind == ReduceKind::power_max;
  const Inner guarded = at_least ? max(total, x.constant(op.epsilon)) : op.epsilon + total;
  return root ? pow(abs(guarded), 1 / p) : guarded;
}

/// The cells of all windows along one axis, with the first of each before the second of any.
struct Windows {
  Windows(const Pool& pool, Int axis, Int size, Int count) {
    for (Int window = 0; window < count; ++window) {
      const Cells cells = cells_along(pool, axis, size, window);
      taps = std::max(taps, std::ssize(cells.real));
      sources.resize(taps * count, -1);
      for (Int tap = 0; tap < std::ssize(cells.real); ++tap)
        sources[tap * count + window] = cells.real[tap];
      real.push_back(std::ssize(cells.real));
      padded.push_back(cells.padded);
    }
  }

  Int taps = 1;
  std::vector<Int> sources;
  std::vector<Int> real;
  std::vector<Int> padded;
};

/// For each window, the product of its `counts` along the axes.
Numbers cells_in(const std::vector<Windows>& axes, std::vector<Int> Windows::* counts,
                 const Shape& shape) {
  std::vector<Int> products{1};
  for (const Windows& axis : axes) {
    for (const Int outer : std::exchange(products, {})) {
      for (const Int inner : axis.*counts) products.push_back(outer * inner);
    }
  }
  Numbers cells(shape);
  std::ranges::copy(products, cells.data());
  return cells;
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
                              in_range(widened(ends[i], inexact & is_finite(error) ? error : 0)));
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

Inner compute(const Pool& pool, const InnerOperands& in, const Shape& shape) {
  const bool is_max = pool.kind == PoolKind::max;
  const double padding = !is_max                               ? 0
                         : pool.nan_mode == NanMode::propagate ? Greatest::neutral
                                                               : GreatestNumber::neutral;
  std::vector<Windows> axes;
  Shape spread = dims(shape, 0, 2);
  Shape kept = spread;
  for (Int d = 2; d < rank(shape); ++d) {
    spread =
        joined(spread, {axes.emplace_back(pool, d - 2, in[0].shape()[d], shape[d]).taps, shape[d]});
    kept = joined(kept, {1, shape[d]});
  }
  const Inner cells = in[0].each_end([&](Numbers end) {
    for (Int d = rank(shape) - 1; d >= 2; --d)
      end = taken_along(end, d, axes[d - 2].sources, padding);
    return end.reshaped(spread);
  });
  const Shape plane = dims(kept, 2, rank(kept));
  const Numbers real = cells_in(axes, &Windows::real, plane);
  const Numbers count =
      pool.kind == PoolKind::average_padded ? cells_in(axes, &Windows::padded, plane) : real;
  const Inner y =
      is_max ? greatest(cells, kept, pool.nan_mode) : averaged(summed(cells, kept, real), count);
  return where(Inner(count, y.arithmetic()), y,
               Inner(Numbers({}, unpredictable_end), y.arithmetic()))
      .reshaped(shape);
}

}  // namespace tensorcheck::fast
