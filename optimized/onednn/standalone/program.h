#pragma once

#include <string>
#include <vector>

#include "properties/kernels/kernel_case.h"
#include "reference/bounds/bound.h"

namespace tensorcheck::onednn {

/// Throws Unsupported when the tensors are too large to spell out in a program.
void require_spellable(const Problem& problem);

/// A C++ program that needs only oneDNN of that major version. It runs `test` on `implementation`
/// with guarded buffers, prints each element that lies outside `expected`, and then exits 1.
/// Where the implementation or the case's instruction set is lacking, it says so and exits 3.
/// Throws Unsupported for a case that oneDNN cannot state.
std::string standalone_program(const KernelCase& test, const std::vector<BoundTensor>& expected,
                               const std::string& implementation, int major_version);

}  // namespace tensorcheck::onednn
