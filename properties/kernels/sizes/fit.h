#pragma once

// The simplest rule that agrees with what has been tried.

#include <cstddef>
#include <optional>

#include "properties/kernels/sizes/rule.h"

namespace tensorcheck::sizes {

/// Of both kinds together.
inline constexpr std::size_t most_points = 1024;

struct Observed {
  Points failing;  ///< Never empty.
  Points passing;
};

/// One that holds at the failing points and at no other, if a few clauses can do that.
std::optional<Rule> exact_rule(const Observed& observed);
/// One that holds at all failing points, and whose every clause rules out many of the others.
std::optional<Rule> necessary_rule(const Observed& observed);

/// Of the `points` that only `clauses[i]` rules out, the one that comes nearest to meeting it. That
/// clause must be a threshold.
const Point* nearest_miss(const Conjunction& clauses, std::size_t i, const Points& points);

}  // namespace tensorcheck::sizes
