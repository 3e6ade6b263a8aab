#pragma once

// The members of `Interpreter`, for a source that instantiates it.

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "reference/interpreter/interpreter.h"
#include "reference/kernels/fused.h"
#include "reference/kernels/graph_kernels.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {

[[noreturn]] void refuse_work(const std::string& place);
/// For each value, the last node of the body that needs it. Null for those that stay to the end.
std::vector<const Node*> last_uses(const Graph& graph);

// Another form of bounds has these too.
inline BoundTensor unpacked(const BoundTensor& tensor) { return tensor; }
inline void allow(const Slack& slack, BoundTensor& tensor) {
  for (Bound& element : tensor.elements) {
    if (!element.finite()) continue;
    element = widened(element, slack.absolute + slack.relative * element.magnitude());
  }
}
inline bool has_unpredictable(const BoundTensor& tensor) {
  return std::ranges::any_of(tensor.elements, &Bound::unpredictable);
}
/// Whether each predictable element is one number, which a double holds, or NaN.
inline bool has_single_values(const BoundTensor& tensor) {
  const DType type = tensor.type.dtype;
  return std::ranges::all_of(tensor.elements, [&](const Bound& x) {
    return x.unpredictable || !x.has_numbers() ||
           (x.definite() && std::signbit(x.low) == std::signbit(x.high) &&
            (is_float(type) || static_cast<WideInt>(x.low) == x.integer_in(type)));
  });
}
/// Leaves the result of an operation of IEEE 754 on single values no more than `determinacy` does.
inline void settle(Determinacy determinacy, BoundTensor& tensor) {
  for (Bound& x : tensor.elements) {
    const bool zero = x.definite() && x.low == 0;
    if (!x.unpredictable && (zero || determinacy == Determinacy::rounding))
      x = Bound::exactly(round_to(x.value, tensor.type.dtype));
  }
}
inline Determinacy determinacy_of(const Numerics& numerics) { return numerics.determinacy; }
template <class Semantics>
BoundTensor stored(const Semantics& /*semantics*/, const Tensor& tensor) {
  return BoundTensor(tensor);
}

namespace interpreting {

template <class Value>
inline constexpr bool is_bounds = !std::is_same_v<Value, Tensor>;

template <class Semantics, class Value>
std::vector<Value> results_of(const Semantics& semantics, const Graph& graph, const Node& node,
                              const std::vector<const Value*>& operands) {
  if constexpr (std::is_same_v<Semantics, Executor*>) {
    std::vector<TensorType> types;
    types.reserve(node.results.size());
    for (const ValueId result : node.results) types.push_back(graph.types[result]);
    return semantics->execute(*node.op(), operands, types);
  } else if constexpr (std::is_same_v<Semantics, const FusedArithmetic*>) {
    return semantics->run(node, operands);
  } else {
    std::vector<Value> results = evaluate(*node.op(), operands, graph.types[node.results[0]].dtype,
                                          semantics, node.accumulator);
    const auto is_single = [](const Value* operand) { return has_single_values(*operand); };
    if (node.ieee && determinacy_of(semantics) != Determinacy::none &&
        std::ranges::all_of(operands, is_single)) {
      settle(determinacy_of(semantics), results[0]);
    }
    return results;
  }
}

/// Nothing where the bounds allow both answers.
template <class Value>
std::optional<bool> truth(const Value& condition) {
  if constexpr (is_bounds<Value>) {
    const Bound choice = unpacked(condition)[0];
    return choice.definite() ? std::optional(choice.integer != 0) : std::nullopt;
  } else {
    return condition.at(0) != 0;
  }
}

template <class Value>
std::shared_ptr<const Value> forgotten(BoundTensor tensor) {
  for (Bound& element : tensor.elements) element = unpredictable(element);
  return std::make_shared<const Value>(std::move(tensor));
}

/// Allows what either allows, or anything when the choice between them is unpredictable.
template <class Value>
std::shared_ptr<const Value> either(const std::shared_ptr<const Value>& a,
                                    const std::shared_ptr<const Value>& b, const Bound& choice) {
  if (a == b || !a || !b) return a ? a : b;
  BoundTensor both = unpacked(*a);
  if (choice.unpredictable) return forgotten<Value>(std::move(both));
  const BoundTensor other = unpacked(*b);
  for (Int i = 0; i < both.size(); ++i) both[i] = hull(both[i], other[i]);
  return std::make_shared<const Value>(std::move(both));
}

}  // namespace interpreting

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
    check_precondition(node);
  } else {
    run(node);
  }
  if constexpr (interpreting::is_bounds<Value>) {
    for (std::size_t k = 0; undefined_by_ && !next() && k < graph_->body.results.size(); ++k) {
      Shared& result = values_[graph_->body.results[k]];
      result = interpreting::forgotten<Value>(unpacked(*result));
    }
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
  if constexpr (interpreting::is_bounds<Value>) {
    if (node.slack) allow(*node.slack, result);
  }
  if (adjust_) adjust_(node, result);
  if constexpr (interpreting::is_bounds<Value>) {
    met_unpredictable_ = met_unpredictable_ || has_unpredictable(result);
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
                            values_[node.results[0]] =
                                finished(node, stored(semantics_, *constant.tensor));
                          }
                        },
                        [&](const Unwritten&) {
                          const TensorType& type = graph_->types[node.results[0]];
                          if constexpr (std::is_same_v<Value, Tensor>) {
                            values_[node.results[0]] = std::make_shared<Value>(type);
                          } else {
                            values_[node.results[0]] =
                                interpreting::forgotten<Value>(BoundTensor(type));
                          }
                        },
                        [&](const Copy&) { write(node.results, read(node.operands)); },
                        [&](const auto& action) { run(action, node); }},
             node.action);
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::check_precondition(const Node& node) {
  if constexpr (interpreting::is_bounds<Value>) {
    if (undefined_by_ == nullptr && std::get_if<Precondition>(node.op()) != nullptr &&
        has_unpredictable(*values_[node.results[0]]))
      undefined_by_ = &node;
  }
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::run(const Operator&, const Node& node) {
  std::vector<const Value*> operands;
  operands.reserve(node.operands.size());
  for (const ValueId operand : node.operands) operands.push_back(values_[operand].get());
  try {
    std::vector<Value> results = interpreting::results_of(semantics_, *graph_, node, operands);
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      values_[node.results[i]] = finished(node, std::move(results.at(i)));
    }
    check_precondition(node);
  } catch (const Unsupported& error) {
    throw Unsupported(graph_->place(node) + ": " + error.what());
  } catch (const LimitError& error) {
    throw LimitError(graph_->place(node) + ": " + error.what());
  }
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::run(const Branch& branch, const Node& node) {
  const Shared condition = values_[node.operands[0]];
  if (const std::optional<bool> taken = interpreting::truth(*condition)) {
    write(node.results, run(*taken ? branch.if_true : branch.if_false, {}));
  } else if constexpr (interpreting::is_bounds<Value>) {
    // Both regions run from the same variables. The one that the value takes runs last.
    const Bound choice = unpacked(*condition)[0];
    const bool likely = choice.integer != 0;
    Values other = values_;
    write(node.results, run(likely ? branch.if_false : branch.if_true, {}));
    std::swap(other, values_);
    write(node.results, run(likely ? branch.if_true : branch.if_false, {}));
    for (std::size_t id = 0; id < values_.size(); ++id) {
      values_[id] = interpreting::either(values_[id], other[id], choice);
    }
  }
}

template <class Value, class Semantics>
void Interpreter<Value, Semantics>::run(const Loop& loop, const Node& node) {
  Values carried = read(node.operands);
  std::optional<bool> again;
  while ((again = interpreting::truth(*run(loop.condition, carried)[0])).value_or(false)) {
    if (++trips_ > limit(Limit::loop_trips)) {
      throw TripLimitError(graph_->place(node) + ": the program is " +
                           past_limit(Limit::loop_trips));
    }
    carried = run(loop.body, std::move(carried));
  }
  if constexpr (interpreting::is_bounds<Value>) {
    if (!again) {
      // Nobody can say how many trips are left.
      for (Shared& value : carried) value = interpreting::forgotten<Value>(unpacked(*value));
      for (const Variable& variable : graph_->variables) {
        Shared& value = values_[variable.value];
        if (variable.written) value = interpreting::forgotten<Value>(unpacked(*value));
      }
    }
  }
  write(node.results, std::move(carried));
}

}  // namespace tensorcheck
