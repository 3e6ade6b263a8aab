#pragma once

#include <string>
#include <vector>

#include "properties/kernels/kernel_case.h"

namespace tensorcheck {

/// Short facts about a case, sorted; docs/known-faults.md lists them. Known faults are written in
/// these terms.
///
/// One without '=' names a complication, which shrinking removes unless the failure needs it. One
/// with '=' states a value that every case has in some form.
std::vector<std::string> features_of(const KernelCase& test);

/// Only the complications.
std::vector<std::string> complications(std::vector<std::string> features);

}  // namespace tensorcheck
