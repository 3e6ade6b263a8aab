#pragma once

#include "properties/diff/shifts.h"
#include "properties/engine/ledger.h"
#include "properties/kernels/kernel_case.h"

namespace tensorcheck::diff {

/// Saves `test` in the directory of the run, apart from the findings.
Example saved_example(const KernelCase& test, Ledger& ledger);

}  // namespace tensorcheck::diff
