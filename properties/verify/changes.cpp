#include "properties/verify/changes.h"

#include <algorithm>
#include <array>
#include <map>

#include "properties/verify/nodes.h"
#include "properties/verify/value_numbering.h"

namespace tensorcheck {
namespace {

void mark_shared(ComparedGraph& side, const ComparedGraph& other) {
  std::vector<Int> theirs = other.number;
  std::ranges::sort(theirs);
  for (const Int number : side.number)
    side.shared.push_back(std::ranges::binary_search(theirs, number));
}

/// A node that is not shared, and its class under each of three ever coarser descriptions.
struct Unshared {
  ComparedGraph* side;
  ValueId value;
  std::array<Int, 3> classes;
};

/// The finest description has the node's step, its shared operands, and the same of the nodes that
/// give the others. The next lacks those nodes, and the last has the step alone.
std::vector<Unshared> describe_unshared(ComparedGraph& source, ComparedGraph& rewritten) {
  std::array<StepClasses, 3> classes;
  std::vector<Unshared> nodes;
  for (ComparedGraph* side : {&source, &rewritten}) {
    const Graph& graph = *side->graph;
    std::vector<Int> producer(graph.types.size(), -1);
    const std::map<ValueId, ValueId> neutral = neutral_steps(graph);
    for_each_node(graph.body, [&](const Node& node) {
      if (node.op() == nullptr || side->shared[node.results[0]]) return;
      if (const auto kept = neutral.find(node.results[0]); kept != neutral.end()) {
        producer[kept->first] = producer[kept->second];
        return;
      }
      const std::vector<Int> step{side->varies[node.results[0]] ? 1 : 0};
      std::vector<Int> operands = step;
      std::vector<Int> producers;
      for (const ValueId operand : node.operands) {
        operands.push_back(side->shared[operand] ? side->number[operand] : -1);
        producers.push_back(producer[operand]);
      }
      producer[node.results[0]] = classes[1].of(graph, node, operands);
      nodes.push_back({side,
                       node.results[0],
                       {classes[0].of(graph, node, joined(operands, producers)),
                        producer[node.results[0]], classes[2].of(graph, node, step)}});
    });
  }
  return nodes;
}

/// A class that is as large in both graphs drops out, so that of many like operators in a deep
/// graph only those near the change are left.
void count_surplus(ComparedGraph& source, ComparedGraph& rewritten) {
  std::vector<Unshared> left = describe_unshared(source, rewritten);
  const auto sign = [&](const Unshared& node) { return node.side == &source ? 1 : -1; };
  std::map<Int, Int> lost;
  for (std::size_t level = 0; level < 3; ++level) {
    lost.clear();
    for (const Unshared& node : left) lost[node.classes[level]] += sign(node);
    std::erase_if(left, [&](const Unshared& node) { return lost[node.classes[level]] == 0; });
  }
  for (ComparedGraph* side : {&source, &rewritten}) side->surplus.resize(side->number.size());
  for (const Unshared& node : left)
    node.side->surplus[node.value] = sign(node) * lost[node.classes.back()];
}

std::vector<Output> outputs_of(const Graph& source, const Graph& rewritten) {
  std::vector<Output> outputs;
  for (std::size_t i = 0; i < std::min(source.body.results.size(), rewritten.body.results.size());
       ++i) {
    outputs.push_back(
        {"result " + std::to_string(i), source.body.results[i], rewritten.body.results[i]});
  }
  for (const Variable& variable : source.variables) {
    const auto other = std::ranges::find(rewritten.variables, variable.name, &Variable::name);
    if (other != rewritten.variables.end() && (variable.written || other->written)) {
      outputs.push_back({"@" + variable.name, variable.value, other->value});
    }
  }
  return outputs;
}

}  // namespace

Changes::Changes(const Graph& source_graph, const Graph& rewritten_graph)
    : source{&source_graph, varying_values(source_graph)},
      rewritten{&rewritten_graph, varying_values(rewritten_graph)},
      outputs(outputs_of(source_graph, rewritten_graph)) {
  ValueNumbering numbering(ValueNumbering::Alike::values);
  source.number = numbering.numbers_of(source_graph);
  rewritten.number = numbering.numbers_of(rewritten_graph);
  mark_shared(source, rewritten);
  mark_shared(rewritten, source);
  count_surplus(source, rewritten);
}

}  // namespace tensorcheck
