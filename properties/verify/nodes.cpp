#include "properties/verify/nodes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace tensorcheck {
namespace {

bool is_exact(const Unary& unary) {
  using enum UnaryFunction;
  constexpr std::array exact{abs,   clip, clip_v2, round, negate,
                             floor, ceil, sign,    trunc, round_away};
  return std::ranges::count(exact, unary.function) > 0 ||
         (unary.function == relu && unary.alpha == 0);
}

bool is_exact(const Operator& op) {
  if (const auto* unary = kernel_if<Unary>(op)) return is_exact(*unary);
  if (const auto* binary = kernel_if<Binary>(op)) {
    return binary->function == BinaryFunction::max || binary->function == BinaryFunction::min;
  }
  if (const auto* reduce = kernel_if<Reduce>(op)) {
    return reduce->kind == ReduceKind::max || reduce->kind == ReduceKind::min;
  }
  if (const auto* pool = kernel_if<Pool>(op)) return pool->kind == PoolKind::max;
  if (const auto* resize = std::get_if<Resize>(&op)) {
    return resize->interpolation == Interpolation::nearest;
  }
  return is_movement(op) || kernel_if<Select>(op) || std::holds_alternative<Gather>(op) ||
         std::holds_alternative<Scatter>(op) || std::holds_alternative<Remainder>(op) ||
         std::holds_alternative<Take>(op) || std::holds_alternative<Put>(op) ||
         std::holds_alternative<Truncate>(op) || std::holds_alternative<Reinterpret>(op) ||
         std::holds_alternative<Assumed>(op) || std::holds_alternative<Either>(op) ||
         std::holds_alternative<CopySign>(op);
}

/// What the nodes of `node`'s regions read and give counts as read and given by `node` itself.
void mark_behind(const Node& node, std::vector<bool>& behind) {
  bool needed = false;
  const auto check = [&](const Node& one) {
    for (const ValueId result : one.results) needed = needed || behind[result];
  };
  check(node);
  for (const Region* region : node.regions()) for_each_node(*region, check);
  if (!needed) return;
  for (const ValueId operand : node.operands) behind[operand] = true;
  for (const Region* region : node.regions()) {
    for (const ValueId result : region->results) behind[result] = true;
    for_each_node(*region, [&](const Node& inner) {
      for (const ValueId value : joined(inner.operands, inner.results)) behind[value] = true;
    });
  }
}

}  // namespace

std::vector<bool> varying_values(const Graph& graph) {
  std::vector<bool> varies(graph.types.size(), true);
  for_each_node(graph.body, [&](const Node& node) {
    if (node.op() == nullptr && !std::holds_alternative<Constant>(node.action)) return;
    const bool any = std::ranges::any_of(node.operands, [&](ValueId id) { return varies[id]; });
    for (const ValueId result : node.results) varies[result] = any;
  });
  return varies;
}

std::vector<bool> values_behind(const Graph& graph, ValueId result) {
  std::vector<bool> behind(graph.types.size());
  behind[result] = true;
  for (const Node& node : std::views::reverse(graph.body.nodes)) mark_behind(node, behind);
  return behind;
}

bool is_product_sum(const Node* node) {
  const Operator& op = *node->op();
  return kernel_if<Conv>(op) || kernel_if<MatMul>(op) || kernel_if<InnerProduct>(op);
}

Int summed_terms(const Graph& graph, const Node& node) {
  if (!rounds(graph, node)) return 0;
  const Operator& op = *node.op();
  const Shape& x = graph.types[node.operands[0]].shape;
  const auto share_of = [&](const Shape& groups) {
    return element_count(x) / std::max<Int>(element_count(groups), 1);
  };
  if (const auto* matmul = kernel_if<MatMul>(op)) return x[rank(x) - (matmul->transpose_a ? 2 : 1)];
  if (is_product_sum(&node)) {
    const Shape& weights = graph.types[node.operands[1]].shape;
    return element_count(dims(weights, 1, rank(weights)));
  }
  const auto* pool = kernel_if<Pool>(op);
  if (pool != nullptr && pool->adaptive.empty()) return element_count(pool->kernel);
  if (pool != nullptr || kernel_if<Reduce>(op)) return share_of(graph.types[node.results[0]].shape);
  if (const auto* softmax = kernel_if<Softmax>(op)) return x[softmax->axis];
  if (const auto* norm = kernel_if<Normalization>(op)) {
    return norm->statistics == Statistics::given ? 0 : share_of(norm->statistics_shape(x));
  }
  return std::holds_alternative<Fourier>(op) ? element_count(dims(x, 1, 3)) : 0;
}

bool rounds(const Graph& graph, const Node& node) {
  return node.op() != nullptr && is_float(graph.types[node.results[0]].dtype) &&
         kernel_if<Cast>(*node.op()) == nullptr && !is_exact(*node.op());
}

bool narrows_float(const Graph& graph, const Node& node) {
  if (node.op() == nullptr || kernel_if<Cast>(*node.op()) == nullptr) return false;
  const DType from = graph.types[node.operands[0]].dtype;
  const DType to = graph.types[node.results[0]].dtype;
  return is_float(from) && is_float(to) &&
         (node.slack || float_format(to).precision < float_format(from).precision);
}

bool is_inexact_rescale(const Node& node) {
  const auto* rescale = std::get_if<Rescale>(node.op());
  return rescale != nullptr && rescale->rounding == ScaleRounding::inexact;
}

int kept_bits(const Graph& graph, const Node& node) {
  if (is_inexact_rescale(node)) return 0;
  const bool cast = narrows_float(graph, node);
  if (!cast && !rounds(graph, node)) return exact_bits;
  if (cast && node.slack) return -std::ilogb(node.slack->relative);
  return float_format(node.accumulator.value_or(graph.types[node.results[0]].dtype)).precision;
}

DType coarser(DType a, DType b) {
  return is_float(b) && float_format(b).precision < float_format(a).precision ? b : a;
}

DType coarsest_float(const Graph& source, const Graph& rewritten) {
  DType coarsest = DType::f64;
  for (const Graph* graph : {&source, &rewritten}) {
    for (const TensorType& type : graph->types) coarsest = coarser(coarsest, type.dtype);
    for_each_node(graph->body, [&](const Node& node) {
      coarsest = coarser(coarsest, node.accumulator.value_or(coarsest));
    });
  }
  return coarsest;
}

}  // namespace tensorcheck
