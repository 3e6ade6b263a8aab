#pragma once

// Shrinking how a kernel is called, and what has run before.

#include <vector>

#include "properties/kernels/kernel_case.h"

namespace tensorcheck {

/// Aligned, and away from the inaccessible pages. A case without calls is aligned too, but a buffer
/// of whole cache lines then ends at one.
Addresses gentle_addresses();

/// The boldest first. Each has a call that is judged.
std::vector<std::vector<PlannedCall>> simpler_calls(const std::vector<PlannedCall>& calls);

/// `test` with only a part of its earlier cases, or without one.
std::vector<KernelCase> with_fewer_earlier_cases(const KernelCase& test);

}  // namespace tensorcheck
