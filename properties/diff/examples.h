#pragma once

#include "properties/diff/shifts.h"
#include "properties/engine/ledger.h"
#include "properties/kernels/kernel_case.h"

namespace tensorcheck::diff {

/// Saves `test` in the directory of the run, apart from the findings.
std::string save_example(const KernelCase& test, Ledger& ledger);
/// The same, with its line in the words of `subject`.
Example saved_example(const KernelCase& test, const BackendInfo& subject, Ledger& ledger);

}  // namespace tensorcheck::diff
