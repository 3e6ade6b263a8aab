#pragma once

// Special values in structures, as masks and padding put them: scattered ones never fill a block.

#include <cstdint>

#include "properties/values/fill.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

Rows rows_along(const Shape& shape, Int axis);
/// The elements of an input that lie side by side in a sum or a maximum, or else in memory.
Rows rows_of(const KernelGraph& graph, Int argument);

/// Gives `fill` a masked start, end or block in some rows, and makes others constant or leaves them
/// a window. What is masked gets one of `masks`, and a single element one of `needles`.
void plan_stretches(Fill& fill, const KernelGraph& graph, Int argument,
                    const std::vector<double>& masks, const std::vector<double>& needles);
void plan_stretches(Fill& fill, Rows rows, const std::vector<double>& masks,
                    const std::vector<double>& needles);
/// Masks a part of most rows, and now and then all of one.
void plan_masks(Fill& fill, Rows rows, const std::vector<double>& masks);
/// Puts one of `needles` into each row, or two side by side, mostly at its ends or where a kernel's
/// block ends.
void plan_needles(Fill& fill, Rows rows, const std::vector<double>& needles);

/// For a tensor whose shape has changed: the stretches keep to their axis, and within it.
void refit_stretches(Fill& fill, const Shape& before, const Shape& after);

}  // namespace tensorcheck
