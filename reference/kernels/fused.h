#pragma once

#include <vector>

#include "reference/bounds/bound.h"
#include "reference/vocabulary/numerics.h"
#include "reference/vocabulary/problem.h"

namespace tensorcheck {

/// What a valid `problem` may write. Both lists follow `problem.arguments()`; an input that is not
/// read is ignored, and a result that is not written is empty.
std::vector<BoundTensor> evaluate(const Problem& problem, const std::vector<Tensor>& inputs,
                                  const Numerics& numerics);

}  // namespace tensorcheck
