#pragma once

#include <vector>

#include "reports/causes.h"
#include "reports/shards.h"

namespace tensorcheck {

/// Adds up at least one result. Missing, doubled and foreign shards become input errors, and the
/// last two are left out. The order of the parts does not matter unless some are left out.
Result merge(std::vector<SavedResult> parts, CauseRule rule);

/// The findings of `parts`, with those of one subject and one cause joined.
std::vector<Finding> merge_findings(const std::vector<SavedResult>& parts, CauseRule rule);

}  // namespace tensorcheck
