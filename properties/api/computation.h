#pragma once

#include <tensorcheck/kernel.h>

#include "optimized/primitive.h"

namespace tensorcheck {

/// What `computation` asks for on these operands, with f32 results. Throws InputError.
Primitive problem_for(const Computation& computation, const std::vector<TensorType>& operands);

}  // namespace tensorcheck
