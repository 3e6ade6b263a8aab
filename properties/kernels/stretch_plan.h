#pragma once

// Special values in structures, as masks and padding put them: scattered ones never fill a block.

#include <cstdint>

#include "properties/values/fill.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

/// The elements of an input that lie side by side in a sum or a maximum, or else in memory.
Rows rows_of(const KernelGraph& graph, Int argument);

/// Gives `fill` a masked start, end or block in some rows, and makes others constant or leaves them
/// a window. What is masked gets one of `masks`, and a single element one of `needles`.
void plan_stretches(Fill& fill, const KernelGraph& graph, Int argument,
                    const std::vector<double>& masks, const std::vector<double>& needles);

}  // namespace tensorcheck
