#include "properties/verify/loop_control.h"

#include <algorithm>
#include <utility>

namespace tensorcheck {
namespace {

/// With less work, the whole graph meets the limit on trips within a second.
constexpr double least_work = 1024;

/// The values that some loop's condition rests on.
class Control {
 public:
  explicit Control(const Graph& graph) : needed_(graph.types.size()) {
    // Carried values and variables reach back, so one pass is not enough.
    while (std::exchange(grown_, false)) mark(graph.body);
  }

  bool needs(ValueId value) const { return needed_[value]; }

  /// Drops the nodes that are not needed, and the values that loops and branches pass in vain.
  void prune(Region& region) const {
    std::erase_if(region.nodes, [&](const Node& node) { return !keeps(node); });
    for (Node& node : region.nodes) {
      if (auto* loop = std::get_if<Loop>(&node.action)) {
        prune(loop->condition);
        prune(loop->body);
        for (auto* list : {&node.operands, &loop->condition.arguments, &loop->body.arguments,
                           &loop->body.results, &node.results})
          *list = passed(*list, node);
      } else if (auto* branch = std::get_if<Branch>(&node.action)) {
        prune(branch->if_true);
        prune(branch->if_false);
        for (auto* list : {&branch->if_true.results, &branch->if_false.results, &node.results})
          *list = passed(*list, node);
      }
    }
  }

 private:
  void need(ValueId value) {
    grown_ = grown_ || !needed_[value];
    needed_[value] = true;
  }

  bool keeps(const Node& node) const {
    const auto keeps_any = [&](const Region* region) {
      return std::ranges::any_of(region->nodes, [&](const Node& inner) { return keeps(inner); });
    };
    return std::holds_alternative<Loop>(node.action) ||
           std::ranges::any_of(node.results, [&](ValueId value) { return needs(value); }) ||
           std::ranges::any_of(node.regions(), keeps_any);
  }

  /// The entries of `list` at the positions of the results that are needed.
  std::vector<ValueId> passed(const std::vector<ValueId>& list, const Node& node) const {
    std::vector<ValueId> kept;
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (needs(node.results[i])) kept.push_back(list[i]);
    }
    return kept;
  }

  void mark(const Region& region) {
    for (std::size_t i = region.nodes.size(); i-- > 0;) {
      if (keeps(region.nodes[i])) mark(region.nodes[i]);
    }
  }

  void mark(const Node& node) {
    std::vector<ValueId> inputs = node.operands;
    if (const auto* loop = std::get_if<Loop>(&node.action)) {
      need(loop->condition.results[0]);
      for (std::size_t i = 0; i < node.results.size(); ++i) {
        if (needs(loop->condition.arguments[i]) || needs(loop->body.arguments[i]))
          need(node.results[i]);
      }
      inputs = passed(node.operands, node);
      for (const ValueId value : passed(loop->body.results, node)) need(value);
    } else {
      for (const Region* arm : node.regions()) {
        for (const ValueId value : passed(arm->results, node)) need(value);
      }
    }
    for (const ValueId value : inputs) need(value);
    for (const Region* region : node.regions()) mark(*region);
  }

  std::vector<bool> needed_;
  bool grown_ = true;
};

}  // namespace

std::optional<Graph> loop_control(const Graph& graph) {
  bool loops = false;
  for_each_node(graph.body, [&](const Node& node) {
    loops = loops || std::holds_alternative<Loop>(node.action);
  });
  if (!loops || graph.work() < least_work) return std::nullopt;
  const Control needed(graph);
  Graph control = graph;
  needed.prune(control.body);
  control.body.results.clear();
  control.assertions.clear();
  std::erase_if(control.variables, [&](const Variable& one) { return !needed.needs(one.value); });
  if (2 * control.work() > graph.work()) return std::nullopt;
  return control;
}

}  // namespace tensorcheck
