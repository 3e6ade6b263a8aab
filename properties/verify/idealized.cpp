#include "properties/verify/idealized.h"

#include <algorithm>
#include <cmath>

#include "properties/verify/merged_constants.h"
#include "properties/verify/nodes.h"

namespace tensorcheck {
namespace {

Slack roundings(Int count, DType type) {
  const auto times = static_cast<double>(count);
  return {times * ulp(0, type), times * float_format(type).unit_roundoff};
}

/// The magnitudes other than zero and NaN, in order.
std::vector<double> sorted_magnitudes(const Tensor& tensor) {
  std::vector<double> values = tensor.values();
  for (double& value : values) value = std::abs(value);
  std::erase_if(values, [](double value) { return !(value > 0); });
  std::ranges::sort(values);
  return values;
}

/// Whether `constant` only moves, repeats, pads or crops the numbers of one in `source`. A few
/// numbers may well be among very many by chance, so most of those must be there.
bool is_rearranged(const Tensor& constant, const Graph& source) {
  const std::vector<double> own = sorted_magnitudes(constant);
  bool found = own.empty();
  for_each_node(source.body, [&](const Node& node) {
    const auto* old = std::get_if<Constant>(&node.action);
    if (found || old == nullptr || old->tensor->dtype() != constant.dtype()) return;
    const Tensor& tensor = *old->tensor;
    if (own.front() == own.back()) {
      found = tensor.size() > 0 && std::abs(tensor.at(0)) == own[0] && is_splat(tensor);
    } else if (tensor.size() >= std::ssize(own) && tensor.size() <= 4 * std::ssize(own)) {
      found = std::ranges::includes(sorted_magnitudes(tensor), own);
    }
  });
  return found;
}

/// How many more nodes that `count` the source has than the rewritten graph, among those that vary.
template <class Predicate>
Int lost_nodes(const Changes& changes, Predicate counts) {
  Int lost = 0;
  for (const ComparedGraph* side : {&changes.source, &changes.rewritten}) {
    for_each_node(side->graph->body, [&](const Node& node) {
      if (node.op() == nullptr || !side->varies[node.results[0]]) return;
      if (counts(*side->graph, node)) lost += side == &changes.source ? 1 : -1;
    });
  }
  return lost;
}

/// Gives each new constant of `ideal`, a copy of the rewritten graph, a rounding for each operator
/// that may have been merged into it. Returns whether there was one.
bool allow_merged_constants(Graph& ideal, const Changes& changes, std::optional<DType> narrows_to) {
  // A batch norm folded into its weights has the most: a sum, a root, a quotient and a product.
  constexpr Int most_roundings = 4;
  const Int merged = lost_nodes(changes, [](const Graph&, const Node& n) { return is_linear(n); });
  bool any = false;
  edit_nodes(ideal.body, [&](Node& node) {
    const auto* constant = std::get_if<Constant>(&node.action);
    if (constant == nullptr || changes.rewritten.shared[node.results[0]]) return;
    const DType type = constant->tensor->dtype();
    if (!is_float(type)) return;
    if (!narrows_to && is_rearranged(*constant->tensor, *changes.source.graph)) return;
    node.slack = roundings(std::clamp<Int>(merged, 1, most_roundings),
                           coarser(type, narrows_to.value_or(type)));
    any = true;
  });
  return any;
}

/// Gives one more rounding to each step of `ideal`, a copy of the source, that `may_be_merged`.
void allow_merged_steps(Graph& ideal, const ComparedGraph& source) {
  edit_nodes(ideal.body, [&](Node& node) {
    if (may_be_merged(source, node)) node.slack = roundings(1, ideal.types[node.results[0]].dtype);
  });
}

/// Lets an operator, whose result is about to be an f64, err as it did in `type`.
void keep_error(Node& node, const Graph& graph, bool varies) {
  const DType type = graph.types[node.results[0]].dtype;
  if (std::holds_alternative<DirectedCast>(*node.op())) {
    // Its operand is no longer a number of its type, which it may have left as it was.
    node.action = Operator(Cast{});
    node.slack = roundings(2, type);
  } else if (rounds(graph, node)) {
    node.accumulator = coarser(type, node.accumulator.value_or(type));
    // A product first casts each factor to its accumulator, and they are no longer of that type.
    const auto* reduce = kernel_if<Reduce>(*node.op());
    if (reduce != nullptr && reduce->kind == ReduceKind::product)
      node.slack = roundings(2 * summed_terms(graph, node), type);
  } else if (const auto* unary = kernel_if<Unary>(*node.op())) {
    // Its limits are constants, which a rewrite may have scaled and rounded.
    if (unary->alpha != 0 || unary->beta != 0) node.slack = roundings(1, type);
  } else if (kernel_if<Cast>(*node.op()) != nullptr && !node.slack &&
             (narrows_float(graph, node) || !is_float(graph.types[node.operands[0]].dtype))) {
    // A folder may round toward zero.
    node.slack = roundings(varies ? 1 : 2, type);
  }
}

/// Whether the rewrite added or removed a limit or a choice. That may rely on where a function
/// saturates within its error, as tanh(x) -> tanh(clamp(x, -9, 9)) does.
bool changes_limits(const Changes& changes) {
  bool found = false;
  for (const ComparedGraph* side : {&changes.source, &changes.rewritten}) {
    for_each_node(side->graph->body, [&](const Node& node) {
      if (!side->changed(node) || !is_float(side->graph->types[node.results[0]].dtype)) return;
      const Operator& op = *node.op();
      found |= !rounds(*side->graph, node) && (kernel_if<Select>(op) || kernel_if<Binary>(op));
      found |= kernel_if<Unary>(op) && kernel_if<Unary>(op)->function == UnaryFunction::clip;
    });
  }
  return found;
}

/// Which errors stay, other than those of changed operators.
struct KeptErrors {
  bool changed_sums = false;
  bool functions = false;
};

void idealize(Graph& ideal, const ComparedGraph& side, KeptErrors kept) {
  const Graph& graph = *side.graph;
  edit_nodes(ideal.body, [&](Node& node) {
    if (node.results.empty() || !is_float(graph.types[node.results[0]].dtype)) return;
    if (auto* constant = std::get_if<Constant>(&node.action)) {
      constant->tensor = std::make_shared<const Tensor>(idealized(*constant->tensor));
    }
    if (node.op() == nullptr) return;
    const bool varies = side.varies[node.results[0]];
    const bool traded = side.changed(node) && (kept.changed_sums || summed_terms(graph, node) == 0);
    const bool saturates = kept.functions && kernel_if<Unary>(*node.op()) && rounds(graph, node);
    if (!varies || traded || saturates) {
      keep_error(node, graph, varies);
    } else {
      node.accumulator.reset();
      node.slack.reset();
    }
  });
  for (TensorType& type : ideal.types) {
    if (is_float(type.dtype)) type.dtype = DType::f64;
  }
}

}  // namespace

Idealized::Idealized(const Changes& changes, std::optional<DType> narrows_to)
    : source(*changes.source.graph), rewritten(*changes.rewritten.graph) {
  const auto is_sum = [](const Graph& graph, const Node& node) {
    return summed_terms(graph, node) > 0;
  };
  const bool merges = allow_merged_constants(rewritten, changes, narrows_to);
  // A sum that has gone into a constant, as in (x A) B -> x (A B), took its error along.
  const bool folds_a_sum = merges && lost_nodes(changes, is_sum) > 0;
  const bool functions = changes_limits(changes);
  if (merges) allow_merged_steps(source, changes.source);
  idealize(source, changes.source, {.changed_sums = folds_a_sum, .functions = functions});
  idealize(rewritten, changes.rewritten, {.functions = functions});
}

Tensor idealized(const Tensor& tensor) {
  return is_float(tensor.dtype()) ? Tensor({DType::f64, tensor.shape()}, tensor.values()) : tensor;
}

}  // namespace tensorcheck
