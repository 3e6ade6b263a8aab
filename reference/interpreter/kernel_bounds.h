#pragma once

#include <optional>
#include <vector>

#include "reference/bounds/bound.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

class FusedArithmetic;

/// What a kernel may write for a valid `graph`. Both lists follow its arguments; an input that
/// is not read is ignored, and a result that is not written is empty.
///
/// An oracle that computes the first node in another way gives its `first_result`.
std::vector<BoundTensor> evaluate(const KernelGraph& graph, const std::vector<Tensor>& inputs,
                                  const Numerics& numerics,
                                  std::optional<BoundTensor> first_result = std::nullopt);
/// The same in an arithmetic that has been made for `graph`.
std::vector<BoundTensor> evaluate_in(const KernelGraph& graph, const std::vector<Tensor>& inputs,
                                     const FusedArithmetic& arithmetic,
                                     std::optional<BoundTensor> first_result = std::nullopt);

}  // namespace tensorcheck
