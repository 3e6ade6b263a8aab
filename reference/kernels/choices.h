#pragma once

#include <algorithm>

#include "reference/bounds/bound.h"

namespace tensorcheck {

/// Whether a function's extremes over two ranges lie at their ends.
enum class Extremes { anywhere, at_ends };

/// What `function`, from two integers to a Bound, gives for every pair that `a` and `b` allow.
/// Where there are too many pairs to try, nothing is claimed.
template <class Function>
Bound over_choices(const Bound& a, const Bound& b, DType type, Extremes extremes,
                   Function function) {
  constexpr double most_choices = 256;
  Bound result = function(a.integer_in(type), b.integer_in(type));
  if (a.definite() && b.definite()) return result;
  const bool few = (a.high - a.low + 1) * (b.high - b.low + 1) <= most_choices;
  if (a.unpredictable || b.unpredictable || std::max(a.magnitude(), b.magnitude()) >= 0x1p53 ||
      (!few && extremes == Extremes::anywhere)) {
    return hull(result, Bound::anything());
  }
  const auto step = [&](const Bound& x) {
    return few ? 1 : std::max<Int>(std::llround(x.high - x.low), 1);
  };
  for (Int x = std::llround(a.low); x <= std::llround(a.high); x += step(a)) {
    for (Int y = std::llround(b.low); y <= std::llround(b.high); y += step(b)) {
      result = hull(result, function(x, y));
    }
  }
  return result;
}

}  // namespace tensorcheck
