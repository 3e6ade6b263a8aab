#include "reference/graph/unread_nodes.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tensorcheck {
namespace {

void sweep(Region& region, std::vector<bool>& read,
           const std::function<bool(const Node&)>& may_go) {
  for (const ValueId result : region.results) read[result] = true;
  std::vector<Node> kept;
  for (Node& node : std::views::reverse(region.nodes)) {
    if (auto* branch = std::get_if<Branch>(&node.action)) {
      sweep(branch->if_true, read, may_go);
      sweep(branch->if_false, read, may_go);
    } else if (auto* loop = std::get_if<Loop>(&node.action)) {
      sweep(loop->body, read, may_go);
      sweep(loop->condition, read, may_go);
    } else if (std::ranges::none_of(node.results, [&](ValueId id) { return read[id]; }) &&
               std::get_if<Precondition>(node.op()) == nullptr && may_go(node)) {
      continue;
    }
    for (const ValueId operand : node.operands) read[operand] = true;
    kept.push_back(std::move(node));
  }
  std::ranges::reverse(kept);
  region.nodes = std::move(kept);
}

}  // namespace

void drop_unread_nodes(Graph& graph, const std::function<bool(const Node&)>& may_go) {
  std::vector<bool> read(graph.types.size());
  for (const ValueId zero : graph.required_zeros) read[zero] = true;
  for (const Assertion& assertion : graph.assertions)
    read[assertion.actual] = read[assertion.expected] = true;
  sweep(graph.body, read, may_go);
}

}  // namespace tensorcheck
