#pragma once

// Which results may be added up.

#include <string>
#include <vector>

#include "reports/result.h"

namespace tensorcheck {

struct SavedResult {
  std::string file;
  Result result;  ///< It has at least one run.
};

/// Removes the results that are doubled or foreign, and returns a message for each. One is foreign
/// if it is a shard of a second, incomplete campaign, covers the cases of another in a different
/// split, or compares other sides than the other comparisons.
std::vector<std::string> remove_misfits(std::vector<SavedResult>& parts);

/// A message for each campaign that lacks shards.
std::vector<std::string> missing_shards(const std::vector<Invocation>& runs);

/// What sets the cases of `run` apart, such as "seed is 2, not 1". Empty if nothing does.
std::string differences(const Invocation& run, const Invocation& usual);

}  // namespace tensorcheck
