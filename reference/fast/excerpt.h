#pragma once

#include <functional>
#include <map>

#include "reference/fast/operator_part.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck::fast {

/// The one part of each operator of a graph that a box of one value needs. Where several boxes of a
/// result are needed, its part encloses them, so that nothing is computed twice.
class Excerpt {
 public:
  /// Whether an operand, at a position of a node, is got in another way.
  using IsApart = std::function<bool(const Node&, Int position)>;

  /// `graph` must outlive this.
  Excerpt(const KernelGraph& graph, ValueId value, const Box& box, const IsApart& is_apart = {});

  const NodePart& part(const Node& node) const { return parts_.at(&node).part; }
  /// How often its results are needed.
  Int uses(const Node& node) const { return parts_.at(&node).uses; }
  /// Where `box` of a result of `node` lies in what its part gives of it.
  Box place_of(const Node& node, ValueId result, const Box& box) const;

 private:
  struct Need {
    NodePart part;
    Int uses = 0;
  };

  const KernelGraph* graph_;
  std::map<const Node*, Need, std::greater<>> parts_;
};

}  // namespace tensorcheck::fast
