#include "properties/verify/respelling.h"

#include <algorithm>
#include <map>

#include "ir/dataflow.h"
#include "properties/verify/inputs.h"

namespace tensorcheck {
namespace {

bool is_same_step(const Node& a, const Node& b) {
  if (a.action.index() != b.action.index() || a.accumulator != b.accumulator) return false;
  if (a.op() != nullptr) return *a.op() == *b.op();
  const auto* const constant = std::get_if<Constant>(&a.action);
  return constant == nullptr || *constant->tensor == *std::get<Constant>(b.action).tensor;
}

/// Gives two values, of any graphs, one number if they come about in the same way.
class ValueNumbering {
 public:
  using Numbers = std::vector<Int>;

  /// Those of the results and the variables. The graph must outlive this.
  Numbers outputs_of(const Graph& graph) {
    numbers_.assign(graph.types.size(), 0);
    Numbers outputs = results_of(graph, graph.body, 0);
    for (const Variable& variable : graph.variables) outputs.push_back(numbers_[variable.value]);
    return outputs;
  }

 private:
  struct Step {
    const Node* node;  ///< Null for an argument.
    TensorType type;
    Int number;
  };

  Int number_of(const Node* node, const TensorType& type, const Numbers& inputs) {
    std::vector<Step>& steps = steps_[inputs];
    const auto known = std::ranges::find_if(steps, [&](const Step& step) {
      return step.type == type &&
             (node != nullptr && step.node != nullptr ? is_same_step(*node, *step.node)
                                                      : node == step.node);
    });
    if (known != steps.end()) return known->number;
    steps.push_back({node, type, ++count_});
    return count_;
  }

  Numbers read(const std::vector<ValueId>& values) const {
    Numbers numbers;
    numbers.reserve(values.size());
    for (const ValueId value : values) numbers.push_back(numbers_[value]);
    return numbers;
  }

  void define(const Graph& graph, const std::vector<ValueId>& values, const Node* node,
              Numbers inputs) {
    inputs.push_back(0);
    for (const ValueId value : values) {
      numbers_[value] = number_of(node, graph.types[value], inputs);
      ++inputs.back();
    }
  }

  Numbers results_of(const Graph& graph, const Region& region, Int depth) {
    define(graph, region.arguments, nullptr, {depth});
    for (const Node& node : region.nodes) {
      Numbers inputs = read(node.operands);
      for (const Region* inner : node.regions())
        std::ranges::copy(results_of(graph, *inner, depth + 1), std::back_inserter(inputs));
      define(graph, node.results, &node, std::move(inputs));
    }
    return read(region.results);
  }

  std::map<Numbers, std::vector<Step>> steps_;  ///< By their inputs.
  Numbers numbers_;                             ///< Of the graph that is being numbered.
  Int count_ = 0;
};

}  // namespace

bool is_same_computation(const Graph& a, const Graph& b) {
  ValueNumbering numbering;
  const ValueNumbering::Numbers outputs = numbering.outputs_of(a);
  return outputs == numbering.outputs_of(b);
}

bool is_respelled(const Function& before, const Function& after) {
  DataflowHasher outline(DataflowHasher::Detail::outline);
  if (outline.hash(before) != outline.hash(after)) return false;
  try {
    const Graph source = draw_instances(before, before.signature(), 0, 1)[0];
    return is_same_computation(source, after.import(source.argument_shapes()));
  } catch (const InputError&) {
    return false;
  } catch (const Unsupported&) {
    return false;
  }
}

bool is_changed(const Function& before, const Function& after) {
  DataflowHasher hasher;
  return hasher.hash(before) != hasher.hash(after) && !is_respelled(before, after);
}

}  // namespace tensorcheck
