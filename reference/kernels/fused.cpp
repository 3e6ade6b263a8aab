#include "reference/kernels/fused.h"

#include <algorithm>
#include <array>
#include <list>
#include <ranges>
#include <utility>

#include "reference/kernels/factors.h"
#include "reference/kernels/graph_kernels.h"
#include "reference/kernels/online_softmax.h"

namespace tensorcheck {
namespace {

bool is_sum(const Operator& op) {
  const auto* pool = kernel_if<Pool>(op);
  const auto* reduce = kernel_if<Reduce>(op);
  return pool != nullptr ? pool->kind != PoolKind::max
                         : reduce != nullptr && reduce->kind != ReduceKind::max &&
                               reduce->kind != ReduceKind::min;
}

/// Whether a kernel may do it within the sum before it, whose total is then no operand.
bool continues_a_sum(const Operator& op) {
  return std::holds_alternative<Dequantize>(op) || std::holds_alternative<AddBias>(op) ||
         std::holds_alternative<Quantize>(op);
}

/// Whether it moves elements without repeating one.
bool rearranges(const Operator& op) {
  return std::holds_alternative<Reshape>(op) || std::holds_alternative<Transpose>(op) ||
         std::holds_alternative<Slice>(op) || std::holds_alternative<Reverse>(op);
}

void allow_overflow(BoundTensor& x, double largest) {
  for (Bound& element : x.elements) {
    if (element.magnitude() > largest) element = unpredictable(element);
  }
}

/// Where a plain relu has let a sum through, its error is still that of the sum.
void keep_sums_through_relu(const BoundTensor& x, BoundTensor& y) {
  y.sums = x.sums;
  for (Int i = 0; i < std::ssize(y.sums); ++i) {
    if (y[i].value <= 0) y.sums[i].squares = 0;
  }
}

}  // namespace

FusedArithmetic::FusedArithmetic(const KernelGraph& graph, const Numerics& numerics)
    : graph_(&graph), arithmetic_(graph.compute_type(), numerics), history_(graph.types.size()) {
  if (graph.regroups) regrouping_.emplace(graph, RegroupingRules(graph, arithmetic_));
  for (ValueId value = 0; value < std::ssize(history_); ++value) history_[value].origin = value;
  std::vector<Int> uses(history_.size());
  for (const ValueId result : graph.body.results) ++uses[result];
  for (const Node& node : graph.body.nodes) {
    for (const ValueId operand : node.operands) ++uses[operand];
  }
  for (const Node& node : graph.body.nodes) {
    const Stage stage = stage_after(node);
    for (const ValueId result : node.results) history_[result].stage = stage;
    if (node.op() == nullptr) continue;
    // A sum that is also used as it is cannot have had a scale moved into it.
    const auto* step = std::get_if<Dequantize>(node.op());
    const bool follows = step != nullptr || kernel_if<Cast>(*node.op()) != nullptr;
    if (stage != Stage::loaded && !(follows && uses[node.operands[0]] == 1)) continue;
    const ValueId origin = history_[node.results[0]].origin = history_[node.operands[0]].origin;
    if (step == nullptr || step->scale.empty()) continue;
    const auto [small, large] =
        std::ranges::minmax(step->scale.values, {}, [](double v) { return std::abs(v); });
    history_[origin].least_scale *= std::min(std::abs(small), 1.0);
    history_[origin].greatest_scale *= std::max(std::abs(large), 1.0);
  }
}

FusedArithmetic FusedArithmetic::for_part(const KernelGraph& part,
                                          const std::vector<ValueId>& sources) const {
  FusedArithmetic own(part, numerics());
  if (regrouping_) own.regrouping_.emplace(part, regrouping_->rules().for_part(sources));
  return own;
}

auto FusedArithmetic::stage_after(const Node& node) const -> Stage {
  if (node.op() == nullptr)
    return std::holds_alternative<Constant>(node.action) ? Stage::derived : Stage::computed;
  const Operator& op = *node.op();
  const Stage first = history_[node.operands[0]].stage;
  const auto* step = std::get_if<Dequantize>(&op);
  if (step != nullptr || rearranges(op)) {
    const bool scales = step != nullptr && !step->scale.empty();
    return first == Stage::loaded && !scales ? Stage::loaded : Stage::derived;
  }
  // Narrowed factors, and zero points that are folded, add errors of their own.
  const auto is_shifted = [&](ValueId factor) {
    return is_float(graph_->types[factor].dtype) && !graph_->loading_of(factor).zero_point.empty();
  };
  if (is_product(op) &&
      (numerics().factors != FloatMath::strict || std::ranges::any_of(node.operands, is_shifted)))
    return Stage::derived;
  const auto is_further_input = [&](ValueId operand) {
    return history_[operand].stage == Stage::loaded &&
           history_[operand].origin != history_[node.operands[0]].origin;
  };
  const bool continues = first == Stage::loaded || (first == Stage::computed && is_elementwise(op));
  return continues && std::ranges::all_of(node.operands | std::views::drop(1), is_further_input)
             ? Stage::computed
             : Stage::derived;
}

auto FusedArithmetic::sum_at(const Node& node) const -> const History& {
  return history_[is_product(*node.op()) ? node.results[0] : history_[node.operands[0]].origin];
}

BoundTensor FusedArithmetic::loaded(const Tensor& elements, DType type) const {
  BoundTensor x(elements);
  if (!is_float(type)) return x;
  const DType from = elements.dtype();
  const bool rounds = from != type && from != DType::f32 && bit_width(from) > 16;
  for (Bound& element : x.elements)
    element = rounds ? arithmetic_.rounded(element, true) : admitted(element, from, numerics());
  x.type.dtype = type;
  return x;
}

/// Either factor may take either scale, or both, before it is multiplied, and leave the range
/// there.
BoundTensor FusedArithmetic::as_term_of(const Node& node, BoundTensor x) const {
  for (const double scale : {sum_at(node).least_scale, sum_at(node).greatest_scale}) {
    if (scale == 1) continue;
    for (Bound& element : x.elements) {
      const double scaled = element.magnitude() * scale;
      if (scaled > arithmetic_.format().max_finite) element = unpredictable(element);
      if (scaled > 0 && scaled < arithmetic_.format().min_normal)
        element = widened(element, ulp(0, arithmetic_.type()) / scale);
    }
  }
  return x;
}

bool FusedArithmetic::is_stored_as_integer(ValueId value) const {
  const std::optional<Int> source = graph_->source_of(value);
  return source && !is_float(graph_->arguments[*source].type.dtype);
}

bool FusedArithmetic::admits(const Node& node, Int position) const {
  const bool lenient = !numerics().non_finite || numerics().subnormals != Subnormals::kept;
  return lenient && !graph_->source_of(node.operands[position]) && !continues_a_sum(*node.op()) &&
         !is_movement(*node.op());
}

Arithmetic FusedArithmetic::arithmetic_at(const Node& node) const {
  const Operator& op = *node.op();
  const Arithmetic arithmetic(graph_->types[node.results[0]].dtype, numerics());
  const bool has_steps =
      kernel_if<Softmax>(op) != nullptr || kernel_if<Normalization>(op) != nullptr ||
      kernel_if<LocalResponse>(op) != nullptr || std::holds_alternative<Gradient>(op);
  return has_steps ? arithmetic.in_steps() : arithmetic;
}

const Softmax* FusedArithmetic::online_softmax_at(const Node& node) const {
  const auto* softmax = kernel_if<Softmax>(*node.op());
  return softmax != nullptr && !softmax->logarithm && numerics().declares_precision() ? softmax
                                                                                      : nullptr;
}

std::optional<BoundTensor> FusedArithmetic::seen_by(const Node& node, Int position,
                                                    const BoundTensor& x) const {
  if (!is_float(x.type.dtype)) return std::nullopt;
  const Operator& op = *node.op();
  const ValueId value = node.operands[position];
  std::optional<BoundTensor> seen;
  if (admits(node, position)) {
    for (Bound& element : seen.emplace(x).elements)
      element = admitted(element, x.type.dtype, numerics());
  }
  if (is_product(op) && position < 2 && numerics().factors != FloatMath::strict)
    allow_narrowing(seen ? *seen : seen.emplace(x), numerics().factors);
  if (is_product(op) || (std::holds_alternative<AddBias>(op) && position == 1)) {
    const History& sum = sum_at(node);
    if (sum.least_scale == 1 && sum.greatest_scale == 1) return seen;
    return as_term_of(node, std::move(seen).value_or(x));
  }
  // Integers that are pooled or reduced may be added in s32, which large ones overflow.
  if (!numerics().integers_wrap && is_sum(op) && is_stored_as_integer(value)) {
    if (const auto terms = static_cast<double>(graph_->terms(node)); terms != 1)
      allow_overflow(seen.emplace(x), static_cast<double>(max_integer(DType::s32)) / terms);
  }
  return seen;
}

std::vector<BoundTensor> FusedArithmetic::run(const Node& node, const Operands& operands) const {
  const Operator& op = *node.op();
  if (regrouping_) return regrouping_->run(node, operands);
  const DType type = graph_->types[node.results[0]].dtype;
  std::vector<BoundTensor> results;
  if (kernel_if<Cast>(op) != nullptr && !is_float(operands[0]->type.dtype) && is_float(type)) {
    BoundTensor& y = results.emplace_back(TensorType{type, operands[0]->shape()});
    for (Int i = 0; i < y.size(); ++i) y[i] = arithmetic_.rounded((*operands[0])[i], true);
    return results;
  }

  std::list<BoundTensor> copies;
  Operands seen = operands;
  for (Int i = 0; i < std::ssize(seen); ++i) {
    if (std::optional<BoundTensor> changed = seen_by(node, i, *seen[i]))
      seen[i] = &copies.emplace_back(std::move(*changed));
  }
  if (const Softmax* const softmax = online_softmax_at(node)) {
    results.push_back(online_softmax(*seen[0], softmax->axis, false, arithmetic_).bounds);
    return results;
  }
  results = evaluate(op, seen, arithmetic_at(node));

  if (is_product(op) && is_float(type) && seen.size() >= 2) {
    const std::array steps{graph_->loading_of(node.operands[0]),
                           graph_->loading_of(node.operands[1])};
    if (steps[0] != Dequantize() || steps[1] != Dequantize())
      allow_late_dequantization(op, steps, seen, arithmetic_, results[0]);
  }
  if (const auto* function = kernel_if<Unary>(op); function != nullptr && *function == Unary())
    keep_sums_through_relu(*seen[0], results[0]);
  // Likewise integers may be multiplied in s32. Small factors are enough to overflow that.
  if (const auto* reduce = kernel_if<Reduce>(op);
      reduce != nullptr && reduce->kind == ReduceKind::product && !numerics().integers_wrap &&
      is_stored_as_integer(node.operands[0]))
    allow_overflow(results[0], static_cast<double>(max_integer(DType::s32)));
  return results;
}

BoundTensor FusedArithmetic::stored(ValueId value, BoundTensor y, DType dtype) const {
  const DType computed = y.type.dtype;
  y = settled(std::move(y), arithmetic_);
  if (!numerics().non_finite) {
    for (Bound& x : y.elements) x = x.nan ? Bound::anything(x.value) : x;
  }
  if (!has_only_own_errors(value) || dtype != computed) y.sums.clear();
  if (dtype == computed) return y;
  y = converted(std::move(y), dtype, numerics());
  if (is_float(computed) && !is_float(dtype) && numerics().saturates_as_float) {
    const auto limit = static_cast<double>(max_integer(dtype));
    const double spacing = ulp(limit, computed);
    for (Bound& x : y.elements) x.low = std::min(x.low, std::floor(limit / spacing) * spacing);
  }
  return y;
}

}  // namespace tensorcheck
