#include "reference/graph/graph.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tensorcheck {
namespace {

double count(const Shape& shape) {
  double product = 1;
  for (const Int size : shape) product *= static_cast<double>(std::max<Int>(size, 1));
  return product;
}

/// How many elements go into each element of the result, beyond those counted once.
double terms(const Operator& op, const Shape& first, const Shape& second, const Shape& y) {
  if (is_product(op)) return static_cast<double>(terms_of(op, std::array{first, second}, y));
  if (const auto* pool = kernel_if<Pool>(op)) return count(pool->kernel);
  if (const auto* average = std::get_if<FixedPointAverage>(&op)) return count(average->kernel);
  return std::holds_alternative<Fourier>(op) ? 4 * count(dims(first, 1, 3)) : 1;
}

}  // namespace

std::vector<const Region*> Node::regions() const {
  if (const auto* branch = std::get_if<Branch>(&action))
    return {&branch->if_true, &branch->if_false};
  if (const auto* loop = std::get_if<Loop>(&action)) return {&loop->condition, &loop->body};
  return {};
}

std::vector<Shape> Graph::shapes_of(const std::vector<ValueId>& values) const {
  std::vector<Shape> shapes;
  shapes.reserve(values.size());
  for (const ValueId value : values) shapes.push_back(types[value].shape);
  return shapes;
}

std::string Graph::place(const Node& node) const {
  if (origins.empty()) return node.op() == nullptr ? "a constant" : operator_name(*node.op());
  const Origin& origin = origins.at(node.origin);
  return file + ":" + std::to_string(origin.line) + ":" + std::to_string(origin.column) + ": '" +
         origin.op + "'";
}

double Graph::work(const Node& node) const {
  // A term of a sum is far cheaper than an element that is stored.
  constexpr double element = 8;
  if (node.results.empty()) return element;
  const double results = count(types[node.results[0]].shape);
  if (node.op() == nullptr) return element * results;
  const Shape& first = types[node.operands[0]].shape;
  const Shape& second = types[node.operands[node.operands.size() > 1 ? 1 : 0]].shape;
  return element * std::max(results, count(first)) +
         results * terms(*node.op(), first, second, types[node.results[0]].shape);
}

double Graph::work() const {
  double total = 0;
  for_each_node(body, [&](const Node& node) { total += work(node); });
  return total;
}

void for_each_node(const Region& region, const std::function<void(const Node&)>& visit) {
  for (const Node& node : region.nodes) {
    visit(node);
    for (const Region* inner : node.regions()) for_each_node(*inner, visit);
  }
}

void edit_nodes(Region& region, const std::function<void(Node&)>& edit) {
  for (Node& node : region.nodes) {
    edit(node);
    if (auto* branch = std::get_if<Branch>(&node.action)) {
      edit_nodes(branch->if_true, edit);
      edit_nodes(branch->if_false, edit);
    } else if (auto* loop = std::get_if<Loop>(&node.action)) {
      edit_nodes(loop->condition, edit);
      edit_nodes(loop->body, edit);
    }
  }
}

ValueId GraphBuilder::declare(TensorType type) {
  element_count(type.shape);  // Refuses a count that overflows.
  graph_.types.push_back(std::move(type));
  known_.emplace_back();
  return std::ssize(known_) - 1;
}

void GraphBuilder::append(Node::Action action, std::vector<ValueId> operands,
                          std::vector<ValueId> results) {
  graph_.body.nodes.push_back({.action = std::move(action),
                               .operands = std::move(operands),
                               .results = std::move(results),
                               .origin = std::ssize(graph_.origins) - 1});
}

Region GraphBuilder::region(std::vector<ValueId> arguments,
                            const std::function<std::vector<ValueId>()>& fill) {
  Region outer = std::exchange(graph_.body, {.arguments = std::move(arguments)});
  graph_.body.results = fill();
  return std::exchange(graph_.body, std::move(outer));
}

ValueId GraphBuilder::constant(Tensor tensor) {
  const ValueId value = declare(tensor.type());
  known_[value] = std::make_shared<const Tensor>(std::move(tensor));
  append(Constant{known_[value]}, {}, {value});
  return value;
}

ValueId GraphBuilder::integer(DType dtype, WideInt value) {
  Tensor tensor(TensorType{dtype, {}});
  if (is_float(dtype)) {
    tensor.set(0, static_cast<double>(value));
  } else {
    tensor.set_integer(0, value);
  }
  return constant(std::move(tensor));
}

std::vector<ValueId> GraphBuilder::apply_all(Operator op, std::vector<ValueId> operands,
                                             DType result, std::optional<DType> accumulator) {
  std::vector<ValueId> results;
  for (Shape& shape : infer_shapes(op, graph_.shapes_of(operands))) {
    results.push_back(declare({result, std::move(shape)}));
  }
  append(std::move(op), std::move(operands), results);
  graph_.body.nodes.back().accumulator = accumulator;
  return results;
}

ValueId GraphBuilder::apply(Operator op, std::vector<ValueId> operands, std::optional<DType> result,
                            std::optional<DType> accumulator) {
  const DType type = result.value_or(dtype(operands.at(0)));
  return apply_all(std::move(op), std::move(operands), type, accumulator)[0];
}

ValueId GraphBuilder::cast(ValueId value, DType to) {
  return dtype(value) == to ? value : apply(Cast{}, {value}, to);
}

ValueId GraphBuilder::reshape(ValueId value, Shape to) {
  return graph_.types[value].shape == to ? value : apply(Reshape{std::move(to)}, {value});
}

}  // namespace tensorcheck
