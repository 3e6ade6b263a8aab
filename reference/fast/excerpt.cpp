#include "reference/fast/excerpt.h"

namespace tensorcheck::fast {

Excerpt::Excerpt(const KernelGraph& graph, ValueId value, const Box& box, const IsApart& is_apart)
    : graph_(&graph) {
  const auto want = [&](ValueId wanted, const Box& of_it) {
    const Node* const writer = graph.writer_of(wanted);
    if (writer == nullptr || writer->op() == nullptr) return;
    const ValueId first = writer->results[0];
    const Box of_first = wanted == first ? of_it : Box::whole(graph.types[first].shape);
    Need& need = parts_[writer];
    need.part.result = need.uses++ == 0 ? of_first : enclosing(need.part.result, of_first);
  };
  want(value, box);
  // The latest node comes first, and adds only earlier ones.
  for (auto& [node, need] : parts_) {
    need.part = part_of(graph, *node, need.part.result);
    for (Int i = 0; i < std::ssize(node->operands); ++i) {
      if (!is_apart || !is_apart(*node, i)) want(node->operands[i], need.part.operands[i]);
    }
  }
}

Box Excerpt::place_of(const Node& node, ValueId result, const Box& box) const {
  const Box& first = part(node).result;
  const Shape& whole = graph_->types[node.results[0]].shape;
  if (result == node.results[0]) return relative_to(box, first);
  if (first.size == whole) return box;
  return relative_to(
      box, projected(first, whole, graph_->types[result].shape,
                     independence_at(*graph_, node).further_results[result - node.results[0] - 1]));
}

}  // namespace tensorcheck::fast
