#include "properties/verify/changes.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "folding/arithmetic/call.h"
#include "properties/verify/nodes.h"

namespace tensorcheck {
namespace {

/// Whether the nodes give the same results from the same operands.
bool same_step(const Graph& graph, const Node& a, const Graph& other, const Node& b) {
  const TensorType& type = graph.types[a.results[0]];
  if (a.action.index() != b.action.index() || type != other.types[b.results[0]]) return false;
  if (const auto* constant = std::get_if<Constant>(&a.action)) {
    return *constant->tensor == *std::get<Constant>(b.action).tensor;
  }
  return *a.op() == *b.op() &&
         a.accumulator.value_or(type.dtype) == b.accumulator.value_or(type.dtype) &&
         graph.types[a.operands[0]].dtype == other.types[b.operands[0]].dtype &&
         a.slack.value_or(Slack()).relative == b.slack.value_or(Slack()).relative;
}

/// Sorts nodes into classes of the same step and the same key, which it numbers from 0.
class Classes {
 public:
  Int of(const Graph& graph, const Node& node, std::vector<Int> key) {
    key.push_back(element_count(graph.types[node.results[0]].shape));
    std::vector<Member>& known = by_key_[std::move(key)];
    for (const Member& one : known) {
      if (same_step(graph, node, *one.graph, *one.node)) return one.number;
    }
    return known.emplace_back(Member{&graph, &node, count_++}).number;
  }

 private:
  struct Member {
    const Graph* graph;
    const Node* node;
    Int number;
  };
  std::map<std::vector<Int>, std::vector<Member>> by_key_;
  Int count_ = 0;
};

/// For each value that is the result of x + 0, x - 0, x * 1 or x / 1, that x.
std::map<ValueId, ValueId> neutral_steps(const Graph& graph) {
  std::map<ValueId, double> splats;
  std::map<ValueId, ValueId> kept;
  for_each_node(graph.body, [&](const Node& node) {
    if (const auto* constant = std::get_if<Constant>(&node.action)) {
      const Tensor& tensor = *constant->tensor;
      if (tensor.size() > 0 && is_splat(tensor)) splats[node.results[0]] = tensor.at(0);
    }
    if (node.op() == nullptr) return;
    const ValueId result = node.results[0];
    if (is_movement(*node.op()) && node.operands.size() == 1 && splats.contains(node.operands[0]))
      splats[result] = splats[node.operands[0]];
    using enum BinaryFunction;
    const auto* binary = kernel_if<Binary>(*node.op());
    if (binary == nullptr || binary->function > div || node.slack) return;
    const bool commutes = binary->function == add || binary->function == mul;
    for (std::size_t k = commutes ? 0 : 1; k < 2; ++k) {
      const auto splat = splats.find(node.operands[k]);
      const ValueId other = node.operands[1 - k];
      if (splat != splats.end() && splat->second == (binary->function < mul ? 0 : 1) &&
          graph.types[other] == graph.types[result]) {
        kept[result] = other;
      }
    }
  });
  return kept;
}

void number_values(ComparedGraph& source, ComparedGraph& rewritten) {
  // What no operator gives has a number of its own, but for the arguments.
  Int next = 0;
  for (ComparedGraph* side : {&source, &rewritten}) {
    side->number.resize(side->graph->types.size());
    std::iota(side->number.begin(), side->number.end(), next);
    next += std::ssize(side->number);
  }
  for (std::size_t i = 0; i < source.graph->body.arguments.size(); ++i) {
    rewritten.number[rewritten.graph->body.arguments[i]] =
        source.number[source.graph->body.arguments[i]];
  }
  Classes classes;
  std::map<Int, std::vector<Int>> results_of;
  for (ComparedGraph* side : {&source, &rewritten}) {
    const auto numbers = [&](std::vector<ValueId> values) {
      for (ValueId& value : values) value = side->number[value];
      return values;
    };
    const std::map<ValueId, ValueId> neutral = neutral_steps(*side->graph);
    for_each_node(side->graph->body, [&](const Node& node) {
      if (node.op() == nullptr && !std::holds_alternative<Constant>(node.action)) return;
      if (const auto kept = neutral.find(node.results[0]); kept != neutral.end()) {
        side->number[kept->first] = side->number[kept->second];
        return;
      }
      const Int step = classes.of(*side->graph, node, numbers(node.operands));
      const std::vector<Int>& first =
          results_of.try_emplace(step, numbers(node.results)).first->second;
      for (std::size_t i = 0; i < first.size(); ++i) side->number[node.results[i]] = first[i];
    });
  }
}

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
  std::array<Classes, 3> classes;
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
  number_values(source, rewritten);
  mark_shared(source, rewritten);
  mark_shared(rewritten, source);
  count_surplus(source, rewritten);
}

}  // namespace tensorcheck
