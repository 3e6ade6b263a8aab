#pragma once

#include <vector>

#include "properties/kernels/kernel_case.h"

namespace tensorcheck {

/// The stretches follow their rows. An input that the case did not have is all ones.
KernelCase with_problem(KernelCase test, Problem problem);

/// Valid cases that are simpler in one respect, the most promising first. Repeating this ends.
std::vector<KernelCase> simpler_cases(const KernelCase& test);

/// Those with smaller sizes that a scope of `backend` allows, where `test` is in one that limits
/// them.
std::vector<KernelCase> smaller_declared_cases(const KernelCase& test, const BackendInfo& backend);

/// `simpler_cases` after many more sizes. It is for a case that is small already, and leads out of
/// a local minimum, such as two tiles and a tail.
std::vector<KernelCase> thoroughly_simpler_cases(const KernelCase& test);

/// `test` with each input that lines up with the result replaced by its one value at `index`. A
/// fault that needs a rare value then survives when the tensors shrink.
KernelCase focused_on(const KernelCase& test, const Index& index);

}  // namespace tensorcheck
