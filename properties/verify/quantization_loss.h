#pragma once

#include <optional>

#include "reference/graph/graph.h"

namespace tensorcheck {

/// Quantizing is lossy on purpose. This gives slack to each quantization of `graph` that `other`
/// does not share, in steps of its own scale, which the bounds then carry to the results.
void allow_quantization_loss(Graph& graph, const Graph& other);

/// Whether `rewritten` rounds floats to a quantized type that the source does not have, and whose
/// integers are narrower than those that it is meant to narrow to, if any.
bool quantizes_unasked(const Graph& source, const Graph& rewritten,
                       std::optional<DType> narrows_to);

}  // namespace tensorcheck
