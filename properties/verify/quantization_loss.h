#pragma once

#include "reference/vocabulary/graph.h"

namespace tensorcheck {

/// Quantizing is lossy on purpose. This gives slack to each quantization of `graph` that `other`
/// does not share, in steps of its own scale, which the bounds then carry to the results.
void allow_quantization_loss(Graph& graph, const Graph& other);

}  // namespace tensorcheck
