#include "reference/fast/parts.h"

#include <algorithm>
#include <map>

#include "reference/fast/operator_part.h"
#include "reference/interpreter/kernel_bounds.h"
#include "reference/kernels/fused.h"

namespace tensorcheck::fast {
namespace {

/// A bound takes 64 bytes, and an evaluation holds several for each element.
constexpr Int most_part_elements = 1 << 14;

Independence independence_at(const Graph& graph, const Node& node) {
  return independence_of(*node.op(), graph.shapes_of(node.operands),
                         graph.types[node.results[0]].shape);
}

Int position_in(const Node& node, ValueId result) { return result - node.results[0]; }

/// The output whose boxes yield `argument` too. That is itself, unless it is a further result of
/// the operator at the head of another's chain.
Int leader_of(const KernelGraph& graph, Int argument) {
  const Node* const writer = graph.writer_of(graph.stored_in(argument));
  if (position_in(*writer, graph.stored_in(argument)) == 0 ||
      independence_at(graph, *writer).further_results.empty())
    return argument;
  for (Int other = 0; other < std::ssize(graph.arguments); ++other) {
    if (!graph.arguments[other].written) continue;
    const Chain chain = graph.chain_to(other);
    if (chain.head == writer &&
        (!chain.steps.empty() || graph.stored_in(other) == writer->results[0]))
      return other;
  }
  return argument;
}

/// How `follower` runs along its leader.
Alignment alignment_of(const KernelGraph& graph, Int follower) {
  const ValueId value = graph.stored_in(follower);
  const Node& writer = *graph.writer_of(value);
  return independence_at(graph, writer).further_results[position_in(writer, value) - 1];
}

Shape grain_of(const KernelGraph& graph, Int leader) {
  const Chain chain = graph.chain_to(leader);
  const bool is_further_result =
      chain.steps.empty() && position_in(*chain.head, graph.stored_in(leader)) > 0;
  return is_further_result ? graph.arguments[leader].type.shape
                           : independence_at(graph, *chain.head).grain;
}

/// Builds the graph that gives boxes of another's values, from just what those need.
class Cutter {
 public:
  explicit Cutter(const KernelGraph& graph) : graph_(graph) {}

  /// Of the nodes so far.
  double work() { return builder_.graph().work(); }

  ValueId value_in(ValueId value, const Box& box) {
    if (const std::optional<Int> argument = graph_.loaded_from(value)) {
      loaded_.emplace_back(*argument, box);
      return *builder_.add(
          {.type = {graph_.arguments[*argument].type.dtype, box.size}, .read = true},
          graph_.types[value].dtype);
    }
    const Node& node = *graph_.writer_of(value);
    if (const auto* constant = std::get_if<Constant>(&node.action)) {
      const ValueId part = builder_.constant(cut(*constant->tensor, box));
      builder_.graph().body.nodes.back().slack = node.slack;
      return part;
    }
    const Int position = position_in(node, value);
    const Box first = position == 0 ? in_grains(box, independence_at(graph_, node).grain)
                                    : Box::whole(graph_.types[node.results[0]].shape);
    const ValueId result = results_in(node, first)[position];
    if (builder_.shape(result) == box.size) return result;
    Index start = box.start;
    if (position == 0) std::ranges::transform(start, first.start, start.begin(), std::minus());
    return builder_.apply(Slice{start, box.size}, {result});
  }

  /// `box` is of the first result, and made of whole grains.
  std::vector<ValueId> results_in(const Node& node, const Box& box) {
    if (const auto known = cut_nodes_.find({node.results[0], box}); known != cut_nodes_.end())
      return known->second;
    const TensorType& whole = graph_.types[node.results[0]];
    const Independence apart = independence_at(graph_, node);
    std::vector<Cutout> cutouts;
    for (const Shape& shape : graph_.shapes_of(node.operands))
      cutouts.push_back(
          {shape, projected(box, whole.shape, shape, apart.operands[cutouts.size()])});
    Operator op = operator_part(*node.op(), cutouts, {whole.shape, box});
    std::vector<ValueId> operands;
    operands.reserve(cutouts.size());
    for (const Cutout& cutout : cutouts)
      operands.push_back(value_in(node.operands[operands.size()], cutout.box));
    return cut_nodes_[{node.results[0], box}] =
               builder_.apply_all(std::move(op), std::move(operands), whole.dtype);
  }

  /// Gives each piece the bounds of its value.
  void evaluate_into(const Call& call, std::vector<Piece>& pieces,
                     const std::vector<ValueId>& values) && {
    for (const Piece& piece : pieces) {
      const DType stored = graph_.arguments[piece.argument].type.dtype;
      builder_.add({.type = {stored, piece.box.size}, .written = true}, stored);
    }
    std::vector<Tensor> inputs;
    inputs.reserve(loaded_.size());
    for (const auto& [argument, box] : loaded_) inputs.push_back(cut(call.inputs[argument], box));
    KernelGraph part = std::move(builder_).finish(values);
    part.regroups = graph_.regroups;
    std::vector<BoundTensor> bounds = evaluate(part, inputs, call.numerics);
    // A part does not see that two of its inputs are one buffer.
    const FusedArithmetic whole(graph_, call.numerics);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      pieces[i].bounds = std::move(bounds[inputs.size() + i]);
      if (!whole.has_only_own_errors(graph_.stored_in(pieces[i].argument)))
        pieces[i].bounds.sums.clear();
    }
  }

 private:
  const KernelGraph& graph_;
  KernelGraphBuilder builder_;
  std::vector<std::pair<Int, Box>> loaded_;  ///< Of the arguments.
  std::map<std::pair<ValueId, Box>, std::vector<ValueId>> cut_nodes_;
};

/// Each has about `share` of the elements, but one grain at least.
std::vector<Box> boxes_in_grains(const Shape& shape, const Shape& grain, double share) {
  Shape grains(shape.size());
  std::ranges::transform(shape, grain, grains.begin(), std::divides());
  Shape extents = grains;
  narrow(extents, trailing(shape, rank(shape)),
         static_cast<Int>(static_cast<double>(element_count(grains)) * share));
  std::vector<Box> boxes = boxes_of(grains, extents);
  for (Box& box : boxes) {
    std::ranges::transform(box.start, grain, box.start.begin(), std::multiplies());
    std::ranges::transform(box.size, grain, box.size.begin(), std::multiplies());
  }
  return boxes;
}

std::vector<Box> boxes_for(const KernelGraph& graph, Int leader) {
  const Shape& shape = graph.arguments[leader].type.shape;
  const Node& head = *graph.chain_to(leader).head;
  // Each part of a product would prepare the factor that it shares with the others again.
  const bool product = is_product(*head.op());
  Int elements = element_count(shape);
  if (!product) elements = std::max(elements, element_count(graph.types[head.operands[0]].shape));
  const Int most = most_part_elements * (product ? 64 : 1);
  if (elements <= most || element_count(shape) == 0) return {Box::whole(shape)};

  // Parts may each need the same earlier values, as those of x / max(x) do. They grow until that
  // repeats little work.
  constexpr double most_repetition = 4;
  double share = static_cast<double>(most) / static_cast<double>(elements);
  while (true) {
    std::vector<Box> boxes = boxes_in_grains(shape, grain_of(graph, leader), share);
    Cutter first(graph);
    first.value_in(graph.stored_in(leader), boxes[0]);
    if (share >= 1 ||
        first.work() * static_cast<double>(boxes.size()) <= most_repetition * graph.work())
      return boxes;
    share *= most_repetition;
  }
}

}  // namespace

std::vector<OutputBox> independent_boxes(const KernelGraph& graph) {
  std::vector<OutputBox> boxes;
  for (Int i = 0; i < std::ssize(graph.arguments); ++i) {
    if (!graph.arguments[i].written || leader_of(graph, i) != i) continue;
    for (Box& box : boxes_for(graph, i)) boxes.push_back({i, std::move(box)});
  }
  return boxes;
}

OutputBox box_around(const KernelGraph& graph, Int argument, const Index& index) {
  const Int leader = leader_of(graph, argument);
  const Shape& whole = graph.arguments[leader].type.shape;
  if (element_count(whole) == 0) return {leader, Box::whole(whole)};
  const Alignment alignment =
      leader == argument ? trailing(whole, rank(whole)) : alignment_of(graph, argument);
  Box element{Index(whole.size()), Shape(whole.size(), 1)};
  for (Int d = 0; d < rank(index); ++d) {
    const Int along = alignment[d];
    element.start[along] = index[d] * whole[along] / graph.arguments[argument].type.shape[d];
  }
  return {leader, in_grains(element, grain_of(graph, leader))};
}

std::vector<Piece> evaluate_box(const Call& call, const OutputBox& wanted) {
  const KernelGraph& graph = call.graph;
  const Shape& whole = graph.arguments[wanted.argument].type.shape;
  std::vector<Piece> pieces{{wanted.argument, wanted.box}};
  for (Int i = 0; i < std::ssize(graph.arguments); ++i) {
    const Argument& other = graph.arguments[i];
    if (other.written && i != wanted.argument && leader_of(graph, i) == wanted.argument) {
      pieces.push_back({i, projected(wanted.box, whole, other.type.shape, alignment_of(graph, i))});
    }
  }
  if (wanted.box.size == whole && pieces.size() == graph.body.results.size()) {
    std::vector<BoundTensor> bounds = evaluate(graph, call.inputs, call.numerics);
    for (Piece& piece : pieces) piece.bounds = std::move(bounds[piece.argument]);
    return pieces;
  }

  Cutter cutter(graph);
  std::vector<ValueId> values{cutter.value_in(graph.stored_in(wanted.argument), wanted.box)};
  const Node& head = *graph.chain_to(wanted.argument).head;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const Int position = position_in(head, graph.stored_in(pieces[i].argument));
    values.push_back(cutter.results_in(head, wanted.box)[position]);
  }
  std::move(cutter).evaluate_into(call, pieces, values);
  return pieces;
}

}  // namespace tensorcheck::fast
