#pragma once

#include <optional>
#include <vector>

#include "reference/graph/graph.h"

// The folder's arithmetic. It works on the neutral operators, and so serves every dialect. It
// shares no kernel with the reference, which judges it. Integers are exact. Floats are computed in
// f64 or wider, and each operator rounds once.

namespace tensorcheck {

/// Nothing if a result rests on an argument, overflows or is unpredictable, or is too much work.
std::optional<std::vector<Tensor>> evaluate_constants(const Graph& graph);

}  // namespace tensorcheck
