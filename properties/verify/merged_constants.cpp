#include "properties/verify/merged_constants.h"

#include <algorithm>
#include <ranges>

#include "properties/verify/nodes.h"

namespace tensorcheck {

bool is_linear(const Node& node) {
  if (node.op() == nullptr) return false;
  if (kernel_if<Normalization>(*node.op()) != nullptr) return true;
  const auto* binary = kernel_if<Binary>(*node.op());
  return binary != nullptr ? binary->function <= BinaryFunction::div : is_product_sum(&node);
}

bool may_be_merged(const ComparedGraph& source, const Node& node) {
  return is_linear(node) && rounds(*source.graph, node) && source.surplus[node.results[0]] > 0 &&
         std::ranges::any_of(node.operands, [&](ValueId id) { return !source.varies[id]; });
}

std::vector<bool> merged_constants(const Graph& source, const Graph& rewritten) {
  std::vector<bool> merged(rewritten.types.size());
  if (std::ranges::count_if(source.body.nodes, is_linear) < 2) return merged;
  for (const Node& node : std::views::reverse(rewritten.body.nodes)) {
    if (is_linear(node) || (node.op() && is_movement(*node.op()) && merged[node.results[0]])) {
      for (const ValueId operand : node.operands) merged[operand] = true;
    }
  }
  for (const Node& node : rewritten.body.nodes) {
    const auto* constant = std::get_if<Constant>(&node.action);
    const auto is_same = [&](const Node& other) {
      const auto* old = std::get_if<Constant>(&other.action);
      return old != nullptr && *old->tensor == *constant->tensor;
    };
    if (constant == nullptr || !is_float(constant->tensor->dtype()) ||
        std::ranges::any_of(source.body.nodes, is_same)) {
      for (const ValueId result : node.results) merged[result] = false;
    }
  }
  return merged;
}

}  // namespace tensorcheck
