#include "reference/fast/inner/taps.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {
namespace {

std::vector<AxisTaps> unweighted(const std::vector<AxisCells>& axes) {
  std::vector<AxisTaps> taps;
  for (const AxisCells& axis : axes) {
    AxisTaps& along = taps.emplace_back(axis.size());
    for (std::size_t position = 0; position < axis.size(); ++position) {
      along[position].reserve(axis[position].size());
      for (const Int cell : axis[position]) along[position].push_back({cell});
    }
  }
  return taps;
}

/// Calls `visit(place, tap)` with the first tap of each position before the second of any.
template <class Visitor>
void for_each_tap(const AxisTaps& axis, const Visitor& visit) {
  for (std::size_t position = 0; position < axis.size(); ++position) {
    for (std::size_t tap = 0; tap < axis[position].size(); ++tap)
      visit(tap * axis.size() + position, axis[position][tap]);
  }
}

/// About how many cells a position of y draws on along spatial axis `d`, and how many draw on a
/// cell.
struct TapCounts {
  Int forward;
  Int backward;
};

TapCounts taps_along(const Pool& pool, Int d, Int cells, Int windows) {
  if (!pool.adaptive.empty()) return {cells / windows + 1, windows / cells + 1};
  const Int span = (pool.kernel[d] - 1) * pool.window[d].dilation;
  return {std::min(pool.kernel[d], cells),
          std::min({pool.kernel[d], windows, span / pool.window[d].stride + 1})};
}

TapCounts taps_along(const Resample& op, Int /*d*/, Int cells, Int outputs) {
  const Int each = op.interpolation == Interpolation::linear ? 2 : 1;
  return {each, (each * outputs + cells - 1) / cells};
}

template <class Op>
bool are_too_many(const Op& op, const Shape& x, const Shape& y, bool goes_back) {
  double forward = 1;
  double backward = goes_back ? 1 : 0;
  for (Int d = 2; d < rank(x); ++d) {
    const TapCounts taps = taps_along(op, d - 2, x[d], y[d]);
    forward *= static_cast<double>(taps.forward * y[d]);
    backward *= static_cast<double>(taps.backward * x[d]);
  }
  const auto plane = static_cast<double>(std::max(element_count(x), element_count(y))) /
                     static_cast<double>(x[0] * x[1]);
  // A part has one plane, or else 2^13 elements. So an array of its taps takes about 64 MB at most.
  // The work of the naive kernels goes with `forward` in both directions.
  return std::max(forward, backward) > std::min(0x1p23, 0x1p10 * plane) ||
         backward > 8 * (forward + plane);
}

}  // namespace

bool has_too_many_taps(const Operator& op, const Shape& first_operand, const Shape& result) {
  const auto* gradient = std::get_if<Gradient>(&op);
  const bool goes_back = gradient != nullptr;
  const Shape& x = goes_back ? result : first_operand;
  const Shape& y = goes_back ? first_operand : result;
  if (const auto* pool = goes_back ? std::get_if<Pool>(&gradient->of) : kernel_if<Pool>(op))
    return are_too_many(*pool, x, y, goes_back);
  const auto* resample = goes_back ? std::get_if<Resample>(&gradient->of) : kernel_if<Resample>(op);
  return resample != nullptr && are_too_many(*resample, x, y, goes_back);
}

Taps::Taps(Shape result, std::vector<AxisTaps> axes)
    : result_(std::move(result)),
      axes_(std::move(axes)),
      spread_(dims(result_, 0, 2)),
      kept_(spread_) {
  for (const AxisTaps& axis : axes_) {
    Int most = 1;
    for (const std::vector<Tap>& taps : axis) most = std::max(most, std::ssize(taps));
    spread_ = joined(spread_, {most, std::ssize(axis)});
    kept_ = joined(kept_, {1, std::ssize(axis)});
    std::vector<Int>& sources = sources_.emplace_back(most * axis.size(), -1);
    for_each_tap(axis, [&](std::size_t place, const Tap& tap) { sources[place] = tap.cell; });
  }
}

Taps::Taps(const Shape& result, const std::vector<AxisCells>& axes)
    : Taps(result, unweighted(axes)) {}

Taps Taps::transposed(const Shape& operand) const {
  std::vector<AxisTaps> back;
  for (Int d = 0; d < std::ssize(axes_); ++d) {
    AxisTaps& along = back.emplace_back(operand[d + 2]);
    for (Int position = 0; position < result_[d + 2]; ++position) {
      for (const Tap& tap : axes_[d][position]) along[tap.cell].push_back({position, tap.weight});
    }
  }
  return {operand, std::move(back)};
}

Numbers Taps::gathered(Numbers x, double padding) const {
  // The axes that shrink come first, so that no step is larger than the first and the last.
  const Shape sizes = x.shape();
  for (const bool shrinks : {true, false}) {
    for (Int d = std::ssize(axes_) - 1; d >= 0; --d) {
      if ((std::ssize(sources_[d]) < sizes[d + 2]) == shrinks)
        x = taken_along(x, d + 2, sources_[d], padding);
    }
  }
  return x.reshaped(spread_);
}

Inner Taps::gathered(const Inner& x, double padding) const {
  return x.each_end([&](const Numbers& end) { return gathered(end, padding); });
}

Numbers Taps::product_over_axes(const std::function<Int(Int, Int)>& factor) const {
  std::vector<Int> products{1};
  for (Int d = 0; d < std::ssize(axes_); ++d) {
    std::vector<Int> factors(axes_[d].size());
    for (Int position = 0; position < std::ssize(factors); ++position)
      factors[position] = factor(d, position);
    for (const Int outer : std::exchange(products, {})) {
      for (const Int inner : factors) products.push_back(outer * inner);
    }
  }
  Numbers numbers(dims(kept_, 2, rank(kept_)));
  std::ranges::copy(products, numbers.data());
  return numbers;
}

Numbers Taps::counts() const {
  return product_over_axes([&](Int d, Int position) { return std::ssize(axes_[d][position]); });
}

Inner Taps::weights(const Arithmetic& arithmetic) const {
  Inner product(Numbers({}, 1), arithmetic);
  for (Int d = 0; d < std::ssize(axes_); ++d) {
    const Shape shape = masked(spread_, Int{0b11} << (2 + 2 * d));
    Inner along(Numbers(shape, 0), Numbers(shape, 0), arithmetic);
    for_each_tap(axes_[d],
                 [&](std::size_t place, const Tap& tap) { along.writer().set(place, tap.weight); });
    product = product * along;
  }
  return product;
}

Inner share_among(const Inner& dy, const Numbers& choices) {
  return mapped(dy, Inner(choices, dy.arithmetic()), [](Ends all, Ends count) {
    const bool is_tie = count.low > 1;
    return Ends{is_tie ? lesser(0, all.low) : all.low, is_tie ? greater(all.high, 0) : all.high};
  });
}

}  // namespace tensorcheck::fast
