#include "reference/interpreter/interpreter.h"

#include <algorithm>
#include <utility>

#include "reference/interpreter/interpreter_members.h"
#include "reference/kernels/fused.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

/// Notes `user` as the latest to read whatever `node` and its regions read.
void record_uses(const Node& node, const Node* user, std::vector<const Node*>& last_use) {
  for (const ValueId operand : node.operands) last_use[operand] = user;
  for (const Region* region : node.regions()) {
    for (const ValueId result : region->results) last_use[result] = user;
    for (const Node& inner : region->nodes) record_uses(inner, user, last_use);
  }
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

void refuse_work(const std::string& place) {
  throw LimitError(place + ": the program is " + past_limit(Limit::work));
}

std::vector<const Node*> last_uses(const Graph& graph) {
  std::vector<const Node*> last_use(graph.types.size());
  for (const Node& node : graph.body.nodes) record_uses(node, &node, last_use);
  for (const ValueId result : graph.body.results) last_use[result] = nullptr;
  for (const Variable& variable : graph.variables) last_use[variable.value] = nullptr;
  for (const Assertion& assertion : graph.assertions)
    last_use[assertion.actual] = last_use[assertion.expected] = nullptr;
  return last_use;
}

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
