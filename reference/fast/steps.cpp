#include "reference/fast/steps.h"

#include <algorithm>

namespace tensorcheck::fast {

Shape lined_up(const Graph& graph, const Node& node, Int position) {
  const Shape& shape = graph.types[node.operands[position]].shape;
  const Shape& result = graph.types[node.results[0]].shape;
  if (const auto* bias = std::get_if<AddBias>(node.op())) return bias->lined_up(shape, result);
  const bool per_channel = is_product(*node.op()) && kernel_if<MatMul>(*node.op()) == nullptr;
  return AddBias{per_channel}.lined_up(shape, result);
}

bool only_adds_bias(const Chain& chain) {
  const auto is_bias = [](const Node* node) {
    return std::holds_alternative<AddBias>(*node->op());
  };
  const auto is_cast = [](const Node* node) { return kernel_if<Cast>(*node->op()) != nullptr; };
  const Int biases = std::ranges::count_if(chain.steps, is_bias);
  return biases + std::ranges::count_if(chain.steps, is_cast) == std::ssize(chain.steps) &&
         biases + (chain.head->operands.size() == 3 ? 1 : 0) <= 1;
}

bool keeps_errors_of_sums(const Chain& chain) {
  return std::ranges::all_of(chain.steps, [](const Node* node) {
    const auto* addend = std::get_if<Accumulate>(node->op());
    return addend != nullptr
               ? addend->zero_point == 0 && addend->stored == addend->read_as
               : std::holds_alternative<AddBias>(*node->op()) ||
                     kernel_if<Cast>(*node->op()) != nullptr || *node->op() == Operator(Unary());
  });
}

}  // namespace tensorcheck::fast
