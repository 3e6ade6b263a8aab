#pragma once

#include <tensorcheck/kernel.h>

#include "optimized/primitive.h"

namespace tensorcheck {

/// What `computation` asks for on these operands, with f32 results. Throws InputError.
Primitive problem_for(const Computation& computation, const std::vector<TensorType>& operands);
/// The same for one with a formula, whose graph writes only the result that is asked for.
KernelGraph graph_for(const Computation& computation, const std::vector<Tensor>& inputs);

}  // namespace tensorcheck
