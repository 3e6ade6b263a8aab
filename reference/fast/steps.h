#pragma once

// The steps that follow a product.

#include "reference/graph/kernel_graph.h"

namespace tensorcheck::fast {

/// The shape of an operand of a step, or of the bias of a product, lined up with the last
/// dimensions of the result.
Shape lined_up(const Graph& graph, const Node& node, Int position);

/// Whether the steps leave the sums as they are, but for a bias.
bool only_adds_bias(const Chain& chain);
/// Whether the errors of the sums can be seen after the steps, and so be judged together.
bool keeps_errors_of_sums(const Chain& chain);

}  // namespace tensorcheck::fast
