#include "reference/kernels/regrouping.h"

#include <algorithm>
#include <list>
#include <ranges>
#include <utility>

#include "reference/kernels/graph_kernels.h"
#include "reference/kernels/online_softmax.h"

namespace tensorcheck {
namespace {

bool is_binary(const Operator& op, BinaryFunction first, BinaryFunction last) {
  const auto* binary = kernel_if<Binary>(op);
  return binary != nullptr && binary->function >= first && binary->function <= last;
}

bool is_unary(const Operator& op, UnaryFunction function) {
  const auto* unary = kernel_if<Unary>(op);
  return unary != nullptr && unary->function == function;
}

/// Whether it gives its operands on as they are, so that nothing need hold them in between.
bool hands_on(const Operator& op) {
  return is_movement(op) || kernel_if<Select>(op) != nullptr || kernel_if<Cast>(op) != nullptr ||
         std::holds_alternative<Narrow>(op) || is_unary(op, UnaryFunction::negate);
}

void give_up_non_finite(Polynomial& x) {
  for (Bound& bound : x.bounds.elements) {
    if (!bound.finite()) bound = unpredictable(bound);
  }
}

/// A kernel may compute in a wider type, where a step from finite numbers does not overflow.
void allow_wider_range(const BoundTensor& before, BoundTensor& after, double largest) {
  for (Int i = 0; i < after.size(); ++i) {
    if (!before[i].finite()) continue;
    if (after[i].low == infinity) after[i].include(largest);
    if (after[i].high == -infinity) after[i].include(-largest);
  }
}

Arithmetic with_close_sinusoids(const Arithmetic& arithmetic) {
  Numerics numerics = arithmetic.numerics();
  numerics.close_sinusoids = true;
  return {arithmetic.type(), numerics};
}

}  // namespace

Regrouping::Regrouping(const KernelGraph& graph, const Arithmetic& arithmetic)
    : graph_(&graph), arithmetic_(with_close_sinusoids(arithmetic)), traits_(graph.types.size()) {
  for (const ValueId value : graph.body.arguments)
    traits_[value].real = is_float(graph.arguments[*graph.loaded_from(value)].type.dtype);
  for (const Node& node : graph.body.nodes) follow_forward(node);
  for (const Node& node : graph.body.nodes | std::views::reverse) follow_backward(node);
}

void Regrouping::follow_forward(const Node& node) {
  Traits traits;
  if (const auto* constant = std::get_if<Constant>(&node.action)) {
    traits.masked = std::ranges::any_of(constant->tensor->values(),
                                        [](double value) { return std::isinf(value); });
  } else {
    const Operator& op = *node.op();
    for (const ValueId operand : node.operands) {
      traits.real |= traits_[operand].real;
      traits.computed |= traits_[operand].computed;
      traits.masked |= traits_[operand].masked;
      traits.gated |= traits_[operand].gated && !is_product(op);
    }
    const bool weighs = kernel_if<Softmax>(op) != nullptr || is_unary(op, UnaryFunction::exp);
    const bool compares = is_binary(op, BinaryFunction::ge, BinaryFunction::ne);
    traits.real &= !compares;
    traits.computed = traits.real && (traits.computed || !hands_on(op));
    traits.masked &= !weighs;
    traits.gated |= weighs || compares || kernel_if<Select>(op) != nullptr;
  }
  for (const ValueId result : node.results) traits_[result] = traits;
}

void Regrouping::follow_backward(const Node& node) {
  if (node.op() == nullptr) return;
  const Operator& op = *node.op();
  const Traits after = traits_[node.results[0]];
  const auto* reduce = kernel_if<Reduce>(op);
  const bool sums = is_product(op) || (reduce != nullptr && reduce->kind == ReduceKind::sum);
  const bool scales = hands_on(op) || is_binary(op, BinaryFunction::mul, BinaryFunction::mul);
  for (const ValueId operand : node.operands) {
    Traits& traits = traits_[operand];
    traits.used |= !hands_on(op) || after.used;
    traits.weighs_a_sum |= sums || (scales && after.weighs_a_sum);
    traits.subtracted |= is_binary(op, BinaryFunction::sub, BinaryFunction::sub);
  }
}

Polynomial Regrouping::as_polynomial(const Node& node, const Operands& operands,
                                     Int position) const {
  const Traits& traits = traits_[node.operands[position]];
  Polynomial x = opened(*operands[position], arithmetic_);
  if (!arithmetic_.numerics().non_finite && !traits.masked) give_up_non_finite(x);
  // A constant factor may be held in that type too, but no position or mask.
  const bool is_scale = x.bounds.size() == 1 && !graph_->loaded_from(node.operands[position]) &&
                        traits_[node.results[0]].real &&
                        is_binary(*node.op(), BinaryFunction::mul, BinaryFunction::div);
  if (arithmetic_.intermediate() && (traits.computed || is_scale) && !hands_on(*node.op()))
    allow_rounding(x, *arithmetic_.intermediate(), arithmetic_);
  return x;
}

Polynomial Regrouping::as_factor(const Node& node, const Operands& operands, Int position) const {
  Polynomial x = as_polynomial(node, operands, position);
  const std::vector<Bound>& others = operands[1 - position]->elements;
  // What a mask leaves out, a kernel need not read.
  if (traits_[node.operands[1 - position]].gated &&
      std::ranges::any_of(others, [](const Bound& other) { return other.low <= 0; }))
    give_up_non_finite(x);
  return x;
}

BoundTensor Regrouping::as_value(const Node& node, const Operands& operands, Int position) const {
  const Traits& traits = traits_[node.operands[position]];
  BoundTensor x = settled(*operands[position], arithmetic_);
  const bool is_last = hands_on(*node.op()) && !traits_[node.results[0]].used;
  if (!is_last) allow_wider_range(*operands[position], x, arithmetic_.format().max_finite);
  if (hands_on(*node.op())) return x;
  Numerics numerics = arithmetic_.numerics();
  numerics.non_finite |= traits.masked;
  for (Bound& bound : x.elements) {
    if (traits.computed) bound = arithmetic_.between_steps(bound);
    bound = admitted(bound, arithmetic_.type(), numerics);
  }
  return x;
}

std::optional<Polynomial> Regrouping::combined(BinaryFunction function, const Node& node,
                                               const Operands& operands) const {
  const Shape& shape = graph_->types[node.results[0]].shape;
  const auto operand = [&](Int position) { return as_polynomial(node, operands, position); };
  switch (function) {
    case BinaryFunction::add: return sum_of(operand(0), operand(1), shape, arithmetic_);
    case BinaryFunction::sub: return sum_of(operand(0), negated(operand(1)), shape, arithmetic_);
    case BinaryFunction::mul:
      return product_of(as_factor(node, operands, 0), as_factor(node, operands, 1), shape,
                        arithmetic_);
    case BinaryFunction::div: {
      Polynomial factor = reciprocal_of(as_value(node, operands, 1), arithmetic_);
      if (!arithmetic_.numerics().non_finite) give_up_non_finite(factor);
      if (arithmetic_.intermediate() && traits_[node.results[0]].real &&
          !graph_->loaded_from(node.operands[1]))
        allow_rounding(factor, *arithmetic_.intermediate(), arithmetic_);
      return product_of(operand(0), factor, shape, arithmetic_);
    }
    default: return std::nullopt;
  }
}

Polynomial Regrouping::summed(const Reduce& op, const Node& node, const Operands& operands) const {
  const Shape& shape = graph_->types[node.results[0]].shape;
  Polynomial total = total_of(as_polynomial(node, operands, 0), shape, arithmetic_);
  if (op.kind == ReduceKind::sum) return total;
  const Int count = operands[0]->size() / std::max<Int>(element_count(shape), 1);
  BoundTensor divisor(TensorType{arithmetic_.type(), {}});
  divisor[0] = arithmetic_.rounded(Bound::exactly(static_cast<double>(count)), true);
  Polynomial mean = product_of(total, reciprocal_of(divisor, arithmetic_), shape, arithmetic_);
  // A mean that centres its elements is often Welford's.
  if (traits_[node.results[0]].subtracted || arithmetic_.numerics().running_moments)
    allow_running_mean(mean, count, arithmetic_);
  return mean;
}

Polynomial Regrouping::weights(const Softmax& op, const Node& node,
                               const Operands& operands) const {
  // Kernels take log2(e) into the scale of the scores, for a cheaper exponential.
  Polynomial scaled = opened(*operands[0], arithmetic_);
  allow_scaling(scaled, arithmetic_);
  BoundTensor scores = settled(closed(std::move(scaled)), arithmetic_);
  if (traits_[node.operands[0]].computed) {
    for (Bound& score : scores.elements) score = arithmetic_.between_steps(score);
  }
  return online_softmax(scores, op.axis, traits_[node.results[0]].weighs_a_sum, arithmetic_);
}

std::optional<Polynomial> Regrouping::regrouped(const Node& node, const Operands& operands) const {
  const Operator& op = *node.op();
  const Shape& shape = graph_->types[node.results[0]].shape;
  const auto operand = [&](Int position) { return as_polynomial(node, operands, position); };
  if (const auto* binary = kernel_if<Binary>(op)) return combined(binary->function, node, operands);
  if (const auto* matmul = kernel_if<MatMul>(op)) {
    Numerics numerics = arithmetic_.numerics();
    if (numerics.wide_scores && !traits_[node.operands[0]].gated) numerics.accumulates = DType::f64;
    Polynomial y =
        matrix_product(*matmul, as_factor(node, operands, 0), as_factor(node, operands, 1), shape,
                       {arithmetic_.type(), numerics});
    return operands.size() == 2 ? std::move(y) : sum_of(y, operand(2), shape, arithmetic_);
  }
  if (const auto* reduce = kernel_if<Reduce>(op);
      reduce != nullptr && (reduce->kind == ReduceKind::sum || reduce->kind == ReduceKind::mean))
    return summed(*reduce, node, operands);
  if (const auto* softmax = kernel_if<Softmax>(op); softmax != nullptr && !softmax->logarithm)
    return weights(*softmax, node, operands);
  if (kernel_if<Select>(op) != nullptr && (operands[0]->grouping || operands[1]->grouping)) {
    return chosen(as_value(node, operands, 2), opened(*operands[0], arithmetic_),
                  opened(*operands[1], arithmetic_), shape);
  }
  if (!operands[0]->grouping) return std::nullopt;
  if (is_unary(op, UnaryFunction::negate)) return negated(operand(0));
  // The weights of a softmax may be rounded before they are divided by their sum.
  if (const auto* narrow = std::get_if<Narrow>(&op); narrow != nullptr &&
                                                     traits_[node.results[0]].weighs_a_sum &&
                                                     traits_[node.results[0]].gated) {
    Polynomial x = operand(0);
    allow_rounding(x, narrow->dtype, arithmetic_);
    return x;
  }
  if (is_movement(op) && operands.size() == 1 && kernel_if<Concat>(op) == nullptr)
    return gathered(operand(0), source_offsets(op, operands[0]->shape(), shape), shape);
  return std::nullopt;
}

std::vector<BoundTensor> Regrouping::run(const Node& node, const Operands& operands) const {
  std::vector<BoundTensor> results;
  if (std::optional<Polynomial> polynomial = regrouped(node, operands)) {
    results.push_back(closed(std::move(*polynomial)));
    return results;
  }
  std::list<BoundTensor> values;
  Operands seen;
  for (Int i = 0; i < std::ssize(operands); ++i)
    seen.push_back(&values.emplace_back(as_value(node, operands, i)));
  results = evaluate(*node.op(), seen, arithmetic_);
  if (kernel_if<Unary>(*node.op()) != nullptr && traits_[node.results[0]].used)
    allow_wider_range(*seen[0], results[0], arithmetic_.format().max_finite);
  return results;
}

}  // namespace tensorcheck
