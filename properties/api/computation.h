#pragma once

#include <tensorcheck/kernel.h>

#include "reference/graph/problem.h"

namespace tensorcheck {

/// What `computation` asks for on these operands, with f32 results. Throws InputError.
Problem problem_for(const Computation& computation, const std::vector<TensorType>& operands);

}  // namespace tensorcheck
