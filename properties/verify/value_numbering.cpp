#include "properties/verify/value_numbering.h"

#include <numeric>

namespace tensorcheck {
namespace {

/// Whether the nodes give the same results from the same operands.
bool same_step(const Graph& graph, const Node& a, const Graph& other, const Node& b) {
  const TensorType& type = graph.types[a.results[0]];
  if (a.action.index() != b.action.index() || type != other.types[b.results[0]]) return false;
  if (const auto* constant = std::get_if<Constant>(&a.action)) {
    return *constant->tensor == *std::get<Constant>(b.action).tensor;
  }
  if (a.op() == nullptr) return true;
  return *a.op() == *b.op() && a.liberties == b.liberties &&
         a.accumulator.value_or(type.dtype) == b.accumulator.value_or(type.dtype) &&
         graph.types[a.operands[0]].dtype == other.types[b.operands[0]].dtype &&
         a.slack.value_or(Slack()).relative == b.slack.value_or(Slack()).relative;
}

}  // namespace

Int StepClasses::of(const Graph& graph, const Node& node, std::vector<Int> key) {
  key.push_back(element_count(graph.types[node.results[0]].shape));
  std::vector<Member>& known = by_key_[std::move(key)];
  for (const Member& one : known) {
    if (same_step(graph, node, *one.graph, *one.node)) return one.number;
  }
  return known.emplace_back(Member{&graph, &node, count_++}).number;
}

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

std::vector<Int> ValueNumbering::numbers_of(const Graph& graph) {
  // A value has a number of its own until it is found to be like another.
  numbers_.resize(graph.types.size());
  std::iota(numbers_.begin(), numbers_.end(), count_);
  count_ += std::ssize(numbers_);
  if (alike_ == Alike::values) neutral_ = neutral_steps(graph);
  number_region(graph, graph.body, 0);
  return numbers_;
}

Int ValueNumbering::number_for(std::vector<Int> description) {
  const auto [entry, fresh] = known_.try_emplace(std::move(description), count_);
  if (fresh) ++count_;
  return entry->second;
}

void ValueNumbering::number_region(const Graph& graph, const Region& region, Int depth) {
  const bool by_steps = alike_ == Alike::steps;
  for (Int i = 0; (by_steps || depth == 0) && i < std::ssize(region.arguments); ++i) {
    const ValueId argument = region.arguments[i];
    numbers_[argument] = number_for({depth, i, static_cast<Int>(graph.types[argument].dtype)});
  }
  for (const Node& node : region.nodes) {
    // An accumulator that is stated may be one that would otherwise be left open.
    std::vector<Int> inputs{by_steps && node.accumulator ? 1 : 0};
    for (const ValueId operand : node.operands) inputs.push_back(numbers_[operand]);
    for (const Region* inner : node.regions()) {
      number_region(graph, *inner, depth + 1);
      for (const ValueId result : inner->results) inputs.push_back(numbers_[result]);
    }
    const bool is_function = node.op() != nullptr || std::holds_alternative<Constant>(node.action);
    if (node.results.empty() || !(by_steps || is_function)) continue;
    if (const auto kept = neutral_.find(node.results[0]); kept != neutral_.end()) {
      numbers_[kept->first] = numbers_[kept->second];
      continue;
    }
    const Int step = steps_.of(graph, node, std::move(inputs));
    for (Int i = 0; i < std::ssize(node.results); ++i)
      numbers_[node.results[i]] = number_for({step, i});
  }
}

bool is_same_computation(const Graph& a, const Graph& b) {
  ValueNumbering numbering(ValueNumbering::Alike::steps);
  const auto outputs_of = [&](const Graph& graph) {
    const std::vector<Int> numbers = numbering.numbers_of(graph);
    std::vector<Int> outputs;
    outputs.reserve(graph.body.results.size() + graph.variables.size());
    for (const ValueId result : graph.body.results) outputs.push_back(numbers[result]);
    for (const Variable& variable : graph.variables) outputs.push_back(numbers[variable.value]);
    for_each_node(graph.body, [&](const Node& node) {
      if (std::get_if<Precondition>(node.op())) outputs.push_back(numbers[node.results[0]]);
    });
    return outputs;
  };
  const std::vector<Int> outputs = outputs_of(a);
  return outputs == outputs_of(b);
}

}  // namespace tensorcheck
