#pragma once

// The sentences that lead a kernel's author to the fault. Each is empty when there is nothing to
// say.

#include <string>

#include "reports/finding.h"

namespace tensorcheck {

/// "12 ulps of f32, with 2 allowed".
std::string error_in_ulps(const Mismatch& mismatch);
/// A line for each tensor.
std::string describe(const Provenance& inputs);
/// The condition, the sizes behind it, and how far they reach. It takes several lines.
std::string describe(const SizeDependence& dependence);

}  // namespace tensorcheck
