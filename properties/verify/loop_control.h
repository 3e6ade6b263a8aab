#pragma once

#include <optional>

#include "reference/graph/graph.h"

namespace tensorcheck {

/// The part of `graph` that decides how often its loops run: mostly a few counters. It takes the
/// same arguments and has no result. Run first, it meets the limit on trips at once, where an
/// endless loop over large tensors would take minutes. Nothing where it would save little.
std::optional<Graph> loop_control(const Graph& graph);

}  // namespace tensorcheck
