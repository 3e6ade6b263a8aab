#pragma once

#include <string>
#include <vector>

#include "reports/result.h"

namespace tensorcheck {

/// How a failure shows, in words that do not depend on the sizes or the values of its case, such as
/// "signal=11" or "extent=single"; docs/known-faults.md lists them. Failures with one verdict have
/// the same kinds, in the same order. A wrong result without a mismatch has none.
std::vector<std::string> symptoms_of(const Finding& failure);

}  // namespace tensorcheck
