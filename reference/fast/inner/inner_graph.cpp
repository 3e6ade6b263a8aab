#include "reference/fast/inner/inner_graph.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "reference/fast/inner/conversion.h"
#include "reference/fast/inner/kernels.h"
#include "reference/fast/inner/mapped.h"
#include "reference/fast/inner/regrouping.h"
#include "reference/fast/inner/taps.h"

namespace tensorcheck::fast {
namespace {

bool has_inner_buffers(const KernelGraph& graph) {
  return graph.compute_type() == DType::f32 &&
         std::ranges::all_of(graph.arguments, [](const Argument& argument) {
           return argument.written ? has_inner_conversion(argument.type.dtype)
                                   : argument.type.dtype != DType::f64;
         });
}

}  // namespace

/// Of one box. It keeps what it may need again.
class InnerGraph::Evaluation {
 public:
  explicit Evaluation(const InnerGraph& plan) : plan_(plan), graph_(plan.call_.graph) {}

  void know(const Node& node, const Box& box, const Inner& result) {
    kept_[{node.results[0], box}] = {{result}};
  }

  InnerPiece piece(const OutputBox& output, const InnerValue& value) const {
    return {output, stored(settled(value), graph_.arguments[output.argument].type.dtype)};
  }

  InnerValue value_in(ValueId value, const Box& box) {
    if (const std::optional<Int> argument = graph_.loaded_from(value))
      return {loaded(plan_.call_.inputs[*argument], box, plan_.arithmetic())};
    if (const auto known = kept_.find({value, box}); known != kept_.end()) return known->second[0];
    const Node& node = *graph_.writer_of(value);
    if (node.op() == nullptr) return {constant_in(node, box)};
    const Int position = value - node.results[0];
    const NodePart part = part_of(graph_, node, position, box);
    const InnerValue result =
        results_in(node, part, plan_.uses_[value] > 1 || part.result != box)[position];
    if (result.ends.shape() == box.size) return result;
    const Box within = position == 0 ? relative_to(box, part.result) : box;
    return result.moved_by([&](const Numbers& numbers) { return cut(numbers, within); });
  }

  std::vector<InnerValue> results_in(const Node& node, const NodePart& part, bool keeps) {
    const std::pair key(node.results[0], part.result);
    if (const auto known = kept_.find(key); known != kept_.end()) return known->second;
    std::vector<InnerValue> results =
        plan_.rules_ ? run_regrouping(node, part) : run_in_order(node, part);
    if (keeps || results.size() > 1) kept_[key] = results;
    return results;
  }

 private:
  Inner constant_in(const Node& node, const Box& box) const {
    Inner exact(numbers_in(*std::get<Constant>(node.action).tensor, box), plan_.arithmetic());
    if (!node.slack) return exact;
    return mapped(exact, [slack = *node.slack](Ends x) {
      return widened(x, slack.absolute + slack.relative * least_size(x));
    });
  }

  std::vector<InnerValue> run_regrouping(const Node& node, const NodePart& part) {
    const bool streams = is_product(part.op);
    // What the blocks of a second factor keep would add up to all of it.
    std::optional<Evaluation> of_columns;
    return run_regrouped(*plan_.rules_, node, part, [&](Int position, const Box& box) {
      if (!streams || position != 1) return value_in(node.operands[position], box);
      const Int summed = rank(box.size) - (kernel_if<MatMul>(part.op)->transpose_b ? 1 : 2);
      if (box.start[summed] == 0) of_columns.emplace(plan_);
      return of_columns->value_in(node.operands[position], box);
    });
  }

  std::vector<InnerValue> run_in_order(const Node& node, const NodePart& part) {
    const FusedArithmetic& fused = plan_.fused_;
    const Arithmetic arithmetic = fused.arithmetic_at(node);
    InnerOperands operands;
    for (Int i = 0; i < std::ssize(node.operands); ++i) {
      Inner x = value_in(node.operands[i], part.operands[i]).ends;
      // Only a cast takes integers.
      if (!is_float(graph_.types[node.operands[i]].dtype)) return {{rounded(x)}};
      if (fused.admits(node, i)) x = admitted(x, DType::f32, arithmetic.numerics());
      operands.push_back(x.in(arithmetic));
    }
    if (const Softmax* const softmax = fused.online_softmax_at(node))
      return {{online_weights(operands[0].in(plan_.arithmetic_), softmax->axis, false).ends}};
    std::vector<InnerValue> results;
    for (const Inner& y : fast::evaluate(part.op, operands, part.result.size))
      results.push_back({y.in(plan_.arithmetic_)});
    return results;
  }

  const InnerGraph& plan_;
  const KernelGraph& graph_;
  std::map<std::pair<ValueId, Box>, std::vector<InnerValue>> kept_;
};

bool InnerGraph::takes(const KernelGraph& graph) {
  const auto is_plain = [&](ValueId value) {
    return graph.types[value].dtype == DType::f32 && element_count(graph.types[value].shape) > 0;
  };
  const auto has_form = [&](const Node& node) {
    if (!std::ranges::all_of(node.results, is_plain)) return false;
    if (node.op() == nullptr) return std::holds_alternative<Constant>(node.action);
    return std::ranges::all_of(node.operands, is_plain) &&
           !has_too_many_taps(*node.op(), graph.types[node.operands[0]].shape,
                              graph.types[node.results[0]].shape) &&
           (has_inner_kernel(*node.op()) ||
            (graph.regroups && kernel_if<MatMul>(*node.op()) != nullptr));
  };
  return has_inner_buffers(graph) && std::ranges::all_of(graph.body.nodes, has_form);
}

bool InnerGraph::takes(const KernelGraph& graph, const Chain& chain) {
  const auto has_form = [&](const Node* node) {
    const auto is_real = [&](ValueId value) { return graph.types[value].dtype == DType::f32; };
    return has_inner_kernel(*node->op()) && is_real(node->results[0]) &&
           (kernel_if<Cast>(*node->op()) != nullptr ||
            std::ranges::all_of(node->operands, is_real));
  };
  return has_inner_buffers(graph) && std::ranges::all_of(chain.steps, has_form);
}

InnerGraph::InnerGraph(const Call& call)
    : call_(call),
      arithmetic_(DType::f32, call.numerics),
      fused_(call.graph, call.numerics),
      uses_(call.graph.types.size()) {
  if (call.graph.regroups) rules_.emplace(call.graph, arithmetic_);
  for (const Node& node : call.graph.body.nodes) {
    for (const ValueId operand : node.operands) ++uses_[operand];
  }
}

std::vector<InnerPiece> InnerGraph::evaluate(const OutputBox& wanted) const {
  const KernelGraph& graph = call_.graph;
  Evaluation evaluation(*this);
  std::vector<InnerPiece> pieces{
      evaluation.piece(wanted, evaluation.value_in(graph.stored_in(wanted.argument), wanted.box))};
  for (const OutputBox& follower : followers_of(graph, wanted)) {
    const ValueId value = graph.stored_in(follower.argument);
    const Node& head = *graph.writer_of(value);
    pieces.push_back(
        evaluation.piece(follower, evaluation.results_in(head, part_of(graph, head, 0, wanted.box),
                                                         true)[value - head.results[0]]));
  }
  return pieces;
}

InnerPiece InnerGraph::complete(const OutputBox& wanted, const Inner& head) const {
  Evaluation evaluation(*this);
  evaluation.know(*call_.graph.chain_to(wanted.argument).head, wanted.box, head.in(arithmetic_));
  return evaluation.piece(wanted,
                          evaluation.value_in(call_.graph.stored_in(wanted.argument), wanted.box));
}

std::vector<Int> doubtful_elements(const InnerPiece& piece, const Tensor& actual) {
  const Numbers outputs = numbers_in(actual, piece.output.box);
  // A small float that has no infinity overflows to NaN, so there `stored` tells the two apart.
  const bool nan_is_unpredictable = !piece.ends.arithmetic().numerics().non_finite &&
                                    is_float(actual.dtype()) &&
                                    float_format(actual.dtype()).has_infinity;
  const auto is_outside = [ends = piece.ends.view(), y = outputs.data()](Int i) {
    return !((ends.low[i] <= y[i]) & (y[i] <= ends.high[i]));
  };
  const auto allows = [&](double end, double y) {
    return end == y ||
           (std::isnan(end) && (std::isnan(y) || nan_is_unpredictable || is_unpredictable(end)));
  };
  std::vector<Int> doubtful;
  for (Int i = 0, left = count_where(outputs.size(), is_outside); left > 0; ++i) {
    if (!is_outside(i)) continue;
    --left;
    const auto [low, high] = piece.ends.view()[i];
    const double y = outputs[i];
    if (!(high <= y && y <= low) && !allows(low, y) && !allows(high, y)) doubtful.push_back(i);
  }
  return doubtful;
}

}  // namespace tensorcheck::fast
