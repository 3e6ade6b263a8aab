#pragma once

#include <optional>

#include "properties/kernels/evidence.h"

namespace tensorcheck::sizes {

/// Runs the `shown` and the `first` case of a finding at other sizes that their kernel declares.
/// The amount of work is fixed, so the answer is too, unless that takes over `limit`. Nothing for a
/// failure that cannot be repeated cheaply and at will.
std::optional<SizeDependence> survey(const Witness& shown, const Witness& first, Checker& checker,
                                     Seconds limit);

}  // namespace tensorcheck::sizes
