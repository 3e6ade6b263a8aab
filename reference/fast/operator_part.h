#pragma once

#include <vector>

#include "reference/fast/box.h"
#include "reference/graph/graph.h"

namespace tensorcheck::fast {

/// An operator that gives a box of a node's first result from boxes of its operands.
struct NodePart {
  Operator op;
  Box result;
  std::vector<Box> operands;
};

/// The least part of `node` that gives `wanted` of its first result.
NodePart part_of(const Graph& graph, const Node& node, const Box& wanted);

Independence independence_at(const Graph& graph, const Node& node);

}  // namespace tensorcheck::fast
