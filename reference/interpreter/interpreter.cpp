#include "reference/interpreter/interpreter.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "reference/kernels/fused.h"
#include "reference/kernels/graph_kernels.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

std::vector<BoundTensor> apply(const Numerics& numerics, const Graph& graph, const Node& node,
                               const Operands& operands) {
  return evaluate(*node.op(), operands, graph.types[node.results[0]].dtype, numerics,
                  node.accumulator);
}

std::vector<BoundTensor> apply(const FusedArithmetic* arithmetic, const Graph& /*graph*/,
                               const Node& node, const Operands& operands) {
  return arithmetic->run(node, operands);
}

void allow(const Slack& slack, BoundTensor& tensor) {
  for (Bound& element : tensor.elements) {
    if (!element.finite()) continue;
    element = widened(element, slack.absolute + slack.relative * element.magnitude());
  }
}

std::vector<Tensor> apply(Executor* executor, const Graph& graph, const Node& node,
                          const std::vector<const Tensor*>& operands) {
  std::vector<TensorType> types;
  types.reserve(node.results.size());
  for (const ValueId result : node.results) types.push_back(graph.types[result]);
  return executor->execute(*node.op(), operands, types);
}

/// Nothing where the bounds allow both answers.
std::optional<bool> truth(const BoundTensor& condition) {
  return condition[0].definite() ? std::optional(condition[0].integer != 0) : std::nullopt;
}
std::optional<bool> truth(const Tensor& condition) { return condition.at(0) != 0; }

using SharedBounds = BoundInterpreter::Shared;

SharedBounds forgotten(BoundTensor tensor) {
  for (Bound& element : tensor.elements) element = unpredictable(element);
  return std::make_shared<const BoundTensor>(std::move(tensor));
}

/// Allows what either allows, or anything when the choice between them is unpredictable.
SharedBounds either(const SharedBounds& a, const SharedBounds& b, const Bound& choice) {
  if (a == b || !a || !b) return a ? a : b;
  if (choice.unpredictable) return forgotten(*a);
  BoundTensor both = *a;
  for (Int i = 0; i < both.size(); ++i) both[i] = hull(both[i], (*b)[i]);
  return std::make_shared<const BoundTensor>(std::move(both));
}

/// Notes `user` as the latest to read whatever `node` and its regions read.
void record_uses(const Node& node, const Node* user, std::vector<const Node*>& last_use) {
  for (const ValueId operand : node.operands) last_use[operand] = user;
  for (const Region* region : node.regions()) {
    for (const ValueId result : region->results) last_use[result] = user;
    for (const Node& inner : region->nodes) record_uses(inner, user, last_use);
  }
}

[[noreturn]] void refuse_work(const std::string& place) {
  throw LimitError(place + ": the program is " + past_limit(Limit::work));
}

/// Null for the values that stay to the end.
std::vector<const Node*> last_uses(const Graph& graph) {
  std::vector<const Node*> last_use(graph.types.size());
  for (const Node& node : graph.body.nodes) record_uses(node, &node, last_use);
  for (const ValueId result : graph.body.results) last_use[result] = nullptr;
  for (const Variable& variable : graph.variables) last_use[variable.value] = nullptr;
  for (const Assertion& assertion : graph.assertions)
    last_use[assertion.actual] = last_use[assertion.expected] = nullptr;
  return last_use;
}

/// Refuses at once what would otherwise fill the memory first. It counts the elements alone, which
/// every run needs; bounds are checked as they are made.
void check_memory(const Graph& graph) {
  const auto bytes_of = [&](ValueId value) {
    return static_cast<double>(element_count(graph.types[value].shape) *
                               byte_size(graph.types[value].dtype));
  };
  std::vector<const Node*> last_use = last_uses(graph);
  double live = 0;
  for (const ValueId argument : graph.body.arguments) live += bytes_of(argument);
  for (const Node& node : graph.body.nodes) {
    for (const ValueId result : node.results) live += bytes_of(result);
    if (live > static_cast<double>(limit(Limit::memory))) break;
    for (const ValueId operand : node.operands) {
      if (last_use[operand] != &node) continue;
      last_use[operand] = nullptr;
      live -= bytes_of(operand);
    }
  }
  if (live > static_cast<double>(limit(Limit::memory)))
    throw LimitError(graph.place(Node()) + ": the values that are needed at one time are " +
                     past_limit(Limit::memory));
}

}  // namespace

void check_limits(const Graph& graph) {
  const auto check_size = [&](ValueId value, const Node& node) {
    const Shape& shape = graph.types[value].shape;
    const auto refuse = [&](const std::string& limit) {
      throw LimitError(graph.place(node) + ": " + to_string(shape) + " is " + limit);
    };
    if (rank(shape) > limit(Limit::rank)) refuse(past_limit(Limit::rank));
    if (element_count(shape) > program_element_limit())
      refuse(past_limit(Limit::elements, program_element_limit()));
  };
  // The first origin is the function's own.
  for (const ValueId argument : graph.body.arguments) check_size(argument, Node());
  for_each_node(graph.body, [&](const Node& node) {
    for (const ValueId result : node.results) check_size(result, node);
  });
  double work = 0;
  for (const Node& node : graph.body.nodes) {
    work += graph.work(node);
    if (work > static_cast<double>(limit(Limit::work))) refuse_work(graph.place(node));
  }
  check_memory(graph);
}

template <class Value, class Semantics>
Interpreter<Value, Semantics>::Interpreter(const Graph& graph, Semantics semantics,
                                           const Values& arguments, Adjustment adjust)
    : graph_(&graph),
      semantics_(semantics),
      adjust_(std::move(adjust)),
      values_(graph.types.size()),
      last_use_(last_uses(graph)) {
  write(graph.body.arguments, arguments);
}

template <class Value, class Semantics>
const Node* Interpreter<Value, Semantics>::next() const {
  return next_ < graph_->body.nodes.size() ? &graph_->body.nodes[next_] : nullptr;
}

template <class Value, class Semantics>
const Node* Interpreter<Value, Semantics>::step(Shared known) {
  if (next() == nullptr) return nullptr;
  const Node& node = graph_->body.nodes[next_++];
  if (known) {
    values_[node.results[0]] = std::move(known);
  } else {
    run(node);
  }
  for (const ValueId operand : node.operands) {
    if (last_use_[operand] == &node) values_[operand].reset();
  }
  return &node;
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::finish() {
  while (step() != nullptr) {
  }
}

template <class Value, class Semantics>
auto Interpreter<Value, Semantics>::read(const std::vector<ValueId>& ids) const -> Values {
  Values values;
  values.reserve(ids.size());
  for (const ValueId id : ids) values.push_back(values_[id]);
  return values;
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::write(const std::vector<ValueId>& ids, Values values) {
  for (std::size_t i = 0; i < ids.size(); ++i) values_[ids[i]] = std::move(values.at(i));
}

template <class Value, class Semantics>
auto Interpreter<Value, Semantics>::finished(const Node& node, Value result) -> Shared {
  if constexpr (std::is_same_v<Value, BoundTensor>) {
    if (node.slack) allow(*node.slack, result);
  }
  if (adjust_) adjust_(node, result);
  if constexpr (std::is_same_v<Value, BoundTensor>) {
    met_unpredictable_ =
        met_unpredictable_ || std::ranges::any_of(result.elements, &Bound::unpredictable);
  }
  return std::make_shared<Value>(std::move(result));
}

template <class Value, class Semantics>
auto Interpreter<Value, Semantics>::run(const Region& region, Values arguments) -> Values {
  write(region.arguments, std::move(arguments));
  for (const Node& node : region.nodes) {
    work_ += graph_->work(node);
    if (work_ > static_cast<double>(limit(Limit::work))) refuse_work(graph_->place(node));
    run(node);
  }
  return read(region.results);
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::run(const Node& node) {
  std::visit(Overloaded{[&](const Constant& constant) {
                          if constexpr (std::is_same_v<Value, Tensor>) {
                            values_[node.results[0]] = constant.tensor;
                          } else {
                            values_[node.results[0]] = finished(node, Value(*constant.tensor));
                          }
                        },
                        [&](const Unwritten&) {
                          Value zeros(graph_->types[node.results[0]]);
                          if constexpr (std::is_same_v<Value, Tensor>) {
                            values_[node.results[0]] = std::make_shared<Value>(std::move(zeros));
                          } else {
                            values_[node.results[0]] = forgotten(std::move(zeros));
                          }
                        },
                        [&](const Copy&) { write(node.results, read(node.operands)); },
                        [&](const auto& action) { run(action, node); }},
             node.action);
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::run(const Operator&, const Node& node) {
  std::vector<const Value*> operands;
  operands.reserve(node.operands.size());
  for (const ValueId operand : node.operands) operands.push_back(values_[operand].get());
  try {
    std::vector<Value> results = apply(semantics_, *graph_, node, operands);
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      values_[node.results[i]] = finished(node, std::move(results.at(i)));
    }
  } catch (const Unsupported& error) {
    throw Unsupported(graph_->place(node) + ": " + error.what());
  } catch (const LimitError& error) {
    throw LimitError(graph_->place(node) + ": " + error.what());
  }
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::run(const Branch& branch, const Node& node) {
  const Shared condition = values_[node.operands[0]];
  if (const std::optional<bool> taken = truth(*condition)) {
    write(node.results, run(*taken ? branch.if_true : branch.if_false, {}));
  } else if constexpr (std::is_same_v<Value, BoundTensor>) {
    // Both regions run from the same variables. The one that the value takes runs last.
    const bool likely = (*condition)[0].integer != 0;
    Values other = values_;
    write(node.results, run(likely ? branch.if_false : branch.if_true, {}));
    std::swap(other, values_);
    write(node.results, run(likely ? branch.if_true : branch.if_false, {}));
    for (std::size_t id = 0; id < values_.size(); ++id) {
      values_[id] = either(values_[id], other[id], (*condition)[0]);
    }
  }
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::run(const Loop& loop, const Node& node) {
  Values carried = read(node.operands);
  std::optional<bool> again;
  while ((again = truth(*run(loop.condition, carried)[0])).value_or(false)) {
    if (++trips_ > limit(Limit::loop_trips)) {
      throw TripLimitError(graph_->place(node) + ": the program is " +
                           past_limit(Limit::loop_trips));
    }
    carried = run(loop.body, std::move(carried));
  }
  if constexpr (std::is_same_v<Value, BoundTensor>) {
    if (!again) {
      // Nobody can say how many trips are left.
      for (Shared& value : carried) value = forgotten(*value);
      for (const Variable& variable : graph_->variables) {
        Shared& value = values_[variable.value];
        if (variable.written) value = forgotten(*value);
      }
    }
  }
  write(node.results, std::move(carried));
}

template class Interpreter<BoundTensor, Numerics>;
template class Interpreter<BoundTensor, const FusedArithmetic*>;
template class Interpreter<Tensor, Executor*>;

std::vector<Tensor> execute(const Graph& graph, Executor& executor, std::vector<Tensor> arguments) {
  std::vector<TensorInterpreter::Shared> shared;
  shared.reserve(arguments.size());
  for (Tensor& argument : arguments)
    shared.push_back(std::make_shared<Tensor>(std::move(argument)));
  TensorInterpreter interpreter(graph, &executor, shared);
  interpreter.finish();
  std::vector<Tensor> results;
  results.reserve(graph.body.results.size());
  for (const ValueId result : graph.body.results) results.push_back(*interpreter[result]);
  return results;
}

}  // namespace tensorcheck
