#pragma once

#include <algorithm>
#include <optional>

#include "properties/engine/options.h"

namespace tensorcheck::mutants {

/// The first failure of a campaign, before any shrinking.
struct Detection {
  Int cases = 0;  ///< The failing one included.
  Seconds time{0};
  Verdict verdict = Verdict::wrong;
};

/// What `fuzz` draws when it is given no limit.
inline constexpr Int default_budget = 5000;

enum class Filter { own_operators, none };

/// The median, where nothing counts as more than any number.
inline std::optional<Int> median_cases(const std::vector<std::optional<Detection>>& detections) {
  std::vector<Int> cases;
  for (const auto& detection : detections) {
    if (detection) cases.push_back(detection->cases);
  }
  std::ranges::sort(cases);
  const std::size_t middle = detections.size() / 2;
  return middle < cases.size() ? std::optional(cases[middle]) : std::nullopt;
}

}  // namespace tensorcheck::mutants
