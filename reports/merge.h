#pragma once

#include <functional>
#include <vector>

#include "reports/shards.h"

namespace tensorcheck {

/// Whether a kernel's `failure` belongs to the finding `group`.
using SameKernelCause = std::function<bool(const Finding& failure, const Finding& group)>;

/// Adds up at least one result. Missing, doubled and foreign shards become input errors, and the
/// last two are left out. The order of the parts does not matter unless some are left out.
Result merge(std::vector<SavedResult> parts, const SameKernelCause& same_kernel_cause);

/// The findings of `parts`, with those of one subject and one cause joined.
std::vector<Finding> merge_findings(const std::vector<SavedResult>& parts,
                                    const SameKernelCause& same_kernel_cause);

}  // namespace tensorcheck
