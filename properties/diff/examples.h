#pragma once

#include <filesystem>

#include "properties/diff/shifts.h"
#include "properties/kernels/kernel_case.h"

namespace tensorcheck::diff {

/// Saves `test` under `directory`, apart from the findings.
Example saved_example(const KernelCase& test, const std::filesystem::path& directory);

}  // namespace tensorcheck::diff
