#pragma once

#include <string>
#include <vector>

#include "properties/kernels/checker.h"
#include "properties/kernels/generators/feature_set.h"
#include "reports/causes.h"

namespace tensorcheck {

/// Short facts about a case, sorted; docs/known-faults.md lists them. Known faults are written in
/// these terms.
///
/// One without '=' names a complication, which shrinking removes unless the failure needs it. One
/// with '=' states a value that every case has in some form.
std::vector<std::string> features_of(const KernelCase& test);

/// Patterns for what shrinking has left of a case with these features: its complications, its
/// types and functions, and its sizes above 1.
std::vector<std::string> telling_features(const std::vector<std::string>& features);
/// Patterns for what a fault may need in such a case: complications, sizes above 1, and tails.
std::vector<std::string> possible_triggers(const std::vector<std::string>& features);

/// What known faults and grouping look at, with the mismatch and the detail.
Finding facts_of(const KernelCase& test, const Failure& failure);

/// A failure can be put down to what the shrunk case of a finding shows if it has the
/// operator, the verdict and the kind of implementation, and then
/// - for a wrong result, the finding's odd layouts, or if there are none, all of its complications;
/// - for any other verdict, the same buffer, signal or message.
Cause kernel_cause(const Finding& failure);
/// For merging, which meets findings of kernels and of programs.
Cause stored_cause(const Finding& finding);

}  // namespace tensorcheck
