#pragma once

#include <vector>

#include "reference/bounds/bound.h"
#include "reference/graph/problem.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

/// What a valid `problem` may write. Both lists follow `problem.arguments()`; an input that is not
/// read is ignored, and a result that is not written is empty.
std::vector<BoundTensor> evaluate(const Problem& problem, const std::vector<Tensor>& inputs,
                                  const Numerics& numerics);

// The steps of `evaluate` around the operator, for an oracle that computes a product another way.

/// Some elements of an argument that is read, as the operator sees them.
BoundTensor as_operand(const Problem& problem, Int argument, const Tensor& elements,
                       const Numerics& numerics);
/// Whether the bias comes after the scales, and is no term of the operator's own sums.
bool adds_bias_late(const Problem& problem);
/// The main result of a forward pass, from that of its operator. The factors in `inputs` are
/// ignored.
BoundTensor completed(const Problem& problem, const std::vector<Tensor>& inputs,
                      const Numerics& numerics, BoundTensor y);
/// `y` as a tensor of `dtype` may hold it.
BoundTensor stored(BoundTensor y, DType dtype, const Numerics& numerics);

}  // namespace tensorcheck
