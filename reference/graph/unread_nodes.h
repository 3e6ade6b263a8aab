#pragma once

#include "reference/graph/graph.h"

namespace tensorcheck {

/// Removes the operators and leaves that `may_go` and whose results nothing reads. A `Precondition`
/// stays.
void drop_unread_nodes(Graph& graph, const std::function<bool(const Node&)>& may_go);

}  // namespace tensorcheck
