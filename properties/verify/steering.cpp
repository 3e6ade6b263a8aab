#include "properties/verify/steering.h"

#include <algorithm>
#include <cmath>

#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

constexpr long double no_target = std::numeric_limits<long double>::quiet_NaN();

/// The function that `op` is while nothing wraps, if it has two operands.
std::optional<BinaryFunction> binary_function(const Operator& op) {
  if (const auto* binary = kernel_if<Binary>(op)) return binary->function;
  if (std::holds_alternative<ShiftedProduct>(op)) return BinaryFunction::mul;
  const auto* word = std::get_if<WordOperation>(&op);
  if (word == nullptr) return std::nullopt;
  switch (word->function) {
    case WordFunction::add: return BinaryFunction::add;
    case WordFunction::sub: return BinaryFunction::sub;
    case WordFunction::mul: return BinaryFunction::mul;
    case WordFunction::max_signed: return BinaryFunction::max;
    case WordFunction::min_signed: return BinaryFunction::min;
    default: return std::nullopt;
  }
}

/// How many of the first operands of `op` its result can be steered through.
std::size_t open_operands(const Operator& op, std::size_t all) {
  if (kernel_if<Concat>(op) != nullptr) return all;
  if (const auto function = binary_function(op)) return *function <= BinaryFunction::min ? 2 : 0;
  if (kernel_if<Select>(op)) return 2;
  if (const auto* word = std::get_if<WordOperation>(&op)) return is_unary(word->function) ? 1 : 0;
  if (const auto* reduce = kernel_if<Reduce>(op)) return reduce->kind <= ReduceKind::min ? 1 : 0;
  const bool passes_on = is_movement(op) || kernel_if<Unary>(op) || kernel_if<Cast>(op) ||
                         std::holds_alternative<Gather>(op) ||
                         std::holds_alternative<Assumed>(op) ||
                         std::holds_alternative<Truncate>(op);
  return passes_on ? 1 : 0;
}

/// An operand for which `function` gives `y`. Most functions stay near the identity, or keep zero.
long double inverse(UnaryFunction function, long double y) {
  switch (function) {
    case UnaryFunction::negate: return -y;
    case UnaryFunction::exp: return y <= 0 ? vanishing_exponent : std::log(y);
    case UnaryFunction::log: return std::exp(y);
    case UnaryFunction::sigmoid:
      return y <= 0 ? vanishing_exponent : y >= 1 ? y : std::log(y / (1 - y));
    case UnaryFunction::square: return std::sqrt(std::abs(y));
    case UnaryFunction::sqrt: return y * y;
    case UnaryFunction::reciprocal: return 1 / y;
    default: return y;
  }
}

long double inverse(BinaryFunction function, bool first, long double y, long double other) {
  switch (function) {
    case BinaryFunction::add: return y - other;
    case BinaryFunction::sub: return first ? y + other : other - y;
    case BinaryFunction::mul: return y / other;
    case BinaryFunction::div: return first ? y * other : other / y;
    default: return y;
  }
}

/// Operands of shape `x` that `reduce` takes to `targets`, which have the shape `y`. In a sum or a
/// product, the term whose turn it is stands alone.
Targets spread(const Reduce& reduce, const Shape& x, const Shape& y, const Targets& targets,
               Int turn) {
  const bool alone = reduce.kind == ReduceKind::sum || reduce.kind == ReduceKind::product;
  Targets terms(element_count(x), no_target);
  const std::vector<std::vector<Int>> rows = slices(x, y);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!std::isfinite(targets[i])) continue;
    for (std::size_t k = 0; k < rows[i].size(); ++k) {
      const bool stands = !alone || k == (turn + i) % rows[i].size();
      terms[rows[i][k]] = stands ? targets[i] : reduce.kind == ReduceKind::product ? 1 : 0;
    }
  }
  return terms;
}

/// Sets element `i` to the number that is `steps` away from the one nearest to `target`.
void set_near(Tensor& tensor, Int i, long double target, Int steps) {
  const DType type = tensor.dtype();
  if (is_float(type)) {
    const double near = round_to(static_cast<double>(target), type);
    // Just below a power of two the numbers are twice as close.
    const double step = ulp(steps * near < 0 ? std::nextafter(near, 0.0) : near, type);
    const double value = near + static_cast<double>(steps) * step;
    if (std::abs(value) <= float_format(type).max_finite) tensor.set(i, value);
    return;
  }
  const long double near = std::nearbyint(target) + steps;
  tensor.set_integer(
      i, static_cast<WideInt>(std::clamp<long double>(near, min_integer(type), max_integer(type))));
}

}  // namespace

SteerableGraph::SteerableGraph(const ComparedGraph& compared)
    : side(&compared), elements(compared.graph->types.size()) {
  const Graph& graph = *compared.graph;
  for (const ValueId argument : graph.body.arguments) {
    elements[argument] = element_count(graph.types[argument].shape);
  }
  // Little survives more steps than these, and each is a level of recursion.
  constexpr Int most_steps = 64;
  std::vector<Int> steps(graph.types.size());
  for (const Node& node : graph.body.nodes) {
    if (node.op() == nullptr) continue;
    Int most = 0;
    for (std::size_t k = 0; k < open_operands(*node.op(), node.operands.size()); ++k) {
      if (elements[node.operands[k]] == 0) continue;
      most = std::max(most, elements[node.operands[k]]);
      steps[node.results[0]] = std::max(steps[node.results[0]], steps[node.operands[k]] + 1);
    }
    if (steps[node.results[0]] > most_steps) continue;
    elements[node.results[0]] = std::min(most, element_count(graph.types[node.results[0]].shape));
  }
}

Steering::Steering(const SteerableGraph& graph, const Numerics& numerics,
                   std::vector<Tensor> inputs)
    : graph_(graph.side->graph),
      steerable_(&graph.elements),
      inputs_(std::move(inputs)),
      known_(graph_->types.size()),
      run_(Arguments(inputs_, quickest_kernels(*graph_)).start(*graph_, numerics)) {
  for (const ValueId argument : graph_->body.arguments) known_[argument] = run_[argument];
}

Targets Steering::elements(ValueId value, const Shape& shape) {
  while (!known_[value]) {
    for (const ValueId result : run_.step()->results) known_[result] = run_[result];
  }
  const BoundsView tensor = *known_[value];
  const DType type = tensor.type.dtype;
  Targets numbers;
  for (const Int i : broadcast_offsets(tensor.shape(), shape)) {
    numbers.push_back(is_float(type) ? tensor[i].value
                                     : static_cast<long double>(tensor[i].integer_in(type)));
  }
  return numbers;
}

/// For each element of the result, the element of the operand that it comes from, or -1.
std::vector<Int> Steering::sources_of(const Node& node, std::size_t operand) {
  const Operator& op = *node.op();
  const Shape& x = graph_->types[node.operands[operand]].shape;
  const Shape& y = graph_->types[node.results[0]].shape;
  if (const auto* concat = kernel_if<Concat>(op)) {
    Pad place{Index(x.size(), 0), Index(x.size(), 0)};
    for (std::size_t k = 0; k < operand; ++k) {
      place.before[concat->axis] += graph_->types[node.operands[k]].shape[concat->axis];
    }
    return source_offsets(place, x, y);
  }
  if (is_movement(op)) return source_offsets(op, x, y);
  if (!std::holds_alternative<Gather>(op)) return broadcast_offsets(x, y);
  const Targets rows = elements(node.operands[1], dims(y, 0, 2));
  std::vector<Int> sources;
  for (Int i = 0; i < element_count(y); ++i) {
    const long double row = rows[i / y[2]];
    const bool inside = row >= 0 && row < x[1];
    sources.push_back(inside ? (i / y[2] / y[1] * x[1] + static_cast<Int>(row)) * y[2] + i % y[2]
                             : -1);
  }
  return sources;
}

/// What `operand` must be, in the shape of the result, for that to meet `targets`.
Targets Steering::undone(const Node& node, std::size_t operand, Targets targets) {
  const Operator& op = *node.op();
  if (const auto* unary = kernel_if<Unary>(op)) {
    for (long double& target : targets) target = inverse(unary->function, target);
  }
  const std::optional<BinaryFunction> function = binary_function(op);
  if (!function) return targets;
  const Targets others = elements(node.operands[1 - operand], graph_->types[node.results[0]].shape);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets[i] = inverse(*function, operand == 0, targets[i], others[i]);
  }
  return targets;
}

void Steering::steer(ValueId value, const Targets& targets, Int turn, std::optional<Int> phase) {
  const std::vector<ValueId>& arguments = graph_->body.arguments;
  if (const auto argument = std::ranges::find(arguments, value); argument != arguments.end()) {
    Tensor& input = inputs_[argument - arguments.begin()];
    for (Int i = 0; i < input.size(); ++i) {
      if (std::isfinite(targets[i]))
        set_near(input, i, targets[i], phase ? (i + *phase + 1) % 3 - 1 : 0);
    }
    return;
  }
  const Node& node = *std::ranges::find_if(graph_->body.nodes, [&](const Node& one) {
    return !one.results.empty() && one.results[0] == value;
  });
  if (const auto* reduce = kernel_if<Reduce>(*node.op())) {
    const ValueId x = node.operands[0];
    return steer(x,
                 spread(*reduce, graph_->types[x].shape, graph_->types[value].shape, targets, turn),
                 turn, phase);
  }
  std::vector<std::size_t> ways;
  for (std::size_t k = 0; k < open_operands(*node.op(), node.operands.size()); ++k) {
    if ((*steerable_)[node.operands[k]] > 0) ways.push_back(k);
  }
  if (kernel_if<Concat>(*node.op()) == nullptr) {
    ways = {
        std::ranges::max(ways, {}, [&](std::size_t k) { return (*steerable_)[node.operands[k]]; })};
  }
  for (const std::size_t k : ways) steer_operand(node, k, undone(node, k, targets), turn, phase);
}

void Steering::steer_operand(const Node& node, std::size_t operand, const Targets& targets,
                             Int turn, std::optional<Int> phase) {
  const std::vector<Int> sources = sources_of(node, operand);
  const auto has_target = [&](std::size_t i) {
    return sources[i] >= 0 && std::isfinite(targets[i]);
  };
  Targets passed(element_count(graph_->types[node.operands[operand]].shape), no_target);
  std::vector<Int> rivals(passed.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (has_target(i)) ++rivals[sources[i]];
  }
  if (std::ranges::count(rivals, 0) == std::ssize(rivals)) return;
  std::vector<Int> seen(passed.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (has_target(i) && seen[sources[i]]++ == turn % rivals[sources[i]])
      passed[sources[i]] = targets[i];
  }
  steer(node.operands[operand], passed, turn, phase);
}

}  // namespace tensorcheck
