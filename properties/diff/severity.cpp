#include "properties/diff/severity.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tensorcheck::diff {
namespace {

int gravity(Verdict verdict) {
  if (verdict == Verdict::wrong) return 0;
  return verdict == Verdict::error || verdict == Verdict::invalid ? 1 : 2;
}

/// An integer's precision is the same everywhere, so its error is measured against the largest.
double least_scale(const BoundTensor& expected) {
  if (is_float(expected.type.dtype)) return float_format(expected.type.dtype).min_normal;
  double scale = 1;
  for (const Bound& bound : expected.elements) {
    if (!bound.unpredictable) scale = std::max(scale, std::abs(bound.value));
  }
  return scale;
}

}  // namespace

std::optional<std::string> graver_verdict(Verdict verdict, Verdict other) {
  if (gravity(verdict) <= gravity(other)) return std::nullopt;
  return "the base fails too, but its verdict is only " + name(other);
}

int ErrorScale::exponent_of(double share) {
  return std::isnan(share) ? largest : std::clamp(std::ilogb(share), smallest, largest);
}

void ErrorScale::add(const std::string& name, const BoundTensor& expected,
                     const Pair<const Tensor&>& actual) {
  const DType type = expected.type.dtype;
  const double least = least_scale(expected);
  for (Int i = 0; i < expected.size(); ++i) {
    const Bound& bound = expected[i];
    const Pair<bool> wrong{!accepts(bound, actual.base, i), !accepts(bound, actual.head, i)};
    if (bound.unpredictable || (!wrong.base && !wrong.head)) continue;
    // Where NaN or an infinity is right, whatever is refused is garbage.
    const bool finite = std::isfinite(bound.value);
    const double radius = finite && std::isfinite(bound.radius()) ? bound.radius() : 0;
    const double scale = std::max({std::abs(bound.value), radius, least});
    const double step = finite && is_float(type) ? ulp(bound.value, type) : 0;
    const int rounding = finite ? exponent_of(std::max(radius, step) / scale) : smallest;
    Pair<int> sizes{rounding, rounding};
    for (const Side side : both_sides) {
      if (wrong[side])
        sizes[side] = exponent_of(std::abs(actual[side].at(i) - bound.value) / scale);
    }
    for (const Side side : both_sides) {
      if (!wrong[side]) continue;
      Errors& errors = errors_[side];
      const int size = sizes[side];
      ++errors.wrong.at(size - smallest);
      if (size - rounding <= far) continue;
      ++errors.far_out.at(size - smallest);
      const int gap = size - sizes[other(side)];
      if (size >= gross && gap > far) ++errors.newly_gross;
      if (gap <= errors.widest_gap) continue;
      errors.widest_gap = gap;
      errors.example =
          fmt::format("{}[{}] is {} on the base and {} on the head, expected {}", name,
                      fmt::join(unflatten(expected.shape(), i), ", "), actual.base.text_at(i),
                      actual.head.text_at(i), value_text(bound, type));
    }
  }
}

std::optional<std::string> ErrorScale::much_worse(Side side) const {
  const Errors& own = errors_[side];
  const Errors& theirs = errors_[other(side)];
  const auto at_least = [](const Histogram& counts, int size) {
    return std::accumulate(counts.begin() + std::max(size - smallest, 0), counts.end(), Int{0});
  };
  bool worse = own.newly_gross > many * theirs.newly_gross;
  for (int size = smallest; size <= largest && !worse; ++size)
    worse = at_least(own.far_out, size) > many * at_least(theirs.wrong, size - far);
  if (!worse) return std::nullopt;
  return fmt::format("the {} fails too, but far less: {}", name(other(side)), own.example);
}

}  // namespace tensorcheck::diff
