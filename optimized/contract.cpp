#include "optimized/contract.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorcheck {

namespace {

/// A wider type keeps its repeats.
std::vector<double> distinct_values(const Tensor& tensor) {
  if (!is_8bit(tensor.dtype())) return tensor.values();
  std::array<bool, 256> seen{};
  for (const std::byte stored : tensor.bytes()) seen[std::to_integer<std::size_t>(stored)] = true;
  std::vector<double> values;
  for (std::size_t stored = 0; stored < seen.size(); ++stored) {
    if (seen[stored]) values.push_back(static_cast<double>(wrap(stored, tensor.dtype())));
  }
  return values;
}

bool may_be_inexact(const KernelGraph& graph, const Node& product,
                    const std::vector<Tensor>& inputs) {
  const Tensor& first = inputs[graph.source_of(product.operands[0]).value()];
  const std::vector<double> source = distinct_values(first);
  const std::vector<double> weights =
      distinct_values(inputs[graph.source_of(product.operands[1]).value()]);
  if (source.empty() || weights.empty()) return false;
  const auto saturates = [](const std::vector<double>& unsigned_side, double shift,
                            const std::vector<double>& signed_side) {
    const auto [least, most] = std::ranges::minmax(signed_side);
    return 2 * (std::max(std::ranges::max(unsigned_side), 0.0) + shift) * std::max(-least, most) >
           32767;
  };
  if (first.dtype() != DType::s8) return saturates(source, 0, weights);
  // The instruction multiplies unsigned by signed bytes, so one side or the other gets 128 added.
  const auto is_odd = [](double weight) { return std::fmod(weight, 2) != 0; };
  return saturates(source, 128, weights) || saturates(weights, 128, source) ||
         (may_halve_weights(graph, product) && std::ranges::any_of(weights, is_odd));
}

}  // namespace

Contract Contract::on_values_of(const Contract& other) const {
  Contract both = *this;
  both.bf16_flushes |= other.bf16_flushes;
  if (exact_int8_implementations.empty())
    both.exact_int8_implementations = other.exact_int8_implementations;
  both.numerics.non_finite &= other.numerics.non_finite;
  both.numerics.integers_wrap &= other.numerics.integers_wrap;
  both.numerics.subnormals = std::max(numerics.subnormals, other.numerics.subnormals);
  // Values that suit a narrower type suit a wider one too.
  for (DType Numerics::* type : {&Numerics::accumulates, &Numerics::intermediates}) {
    both.numerics.*type = std::ranges::min(numerics.*type, other.numerics.*type, {},
                                           [](DType one) { return float_format(one).precision; });
  }
  return both;
}

Numerics Contract::numerics_for(const Problem& problem) const {
  Numerics result = numerics;
  const auto is_bf16 = [](const Argument& argument) { return argument.type.dtype == DType::bf16; };
  if (bf16_flushes && result.subnormals == Subnormals::kept &&
      std::ranges::any_of(problem.arguments(), is_bf16)) {
    result.subnormals = Subnormals::may_flush;
  }
  const auto is_small_result = [](const Argument& argument) {
    return argument.written && is_float(argument.type.dtype) &&
           is_storage_only(argument.type.dtype);
  };
  if (faithful_small_floats && std::ranges::any_of(problem.arguments(), is_small_result))
    result.to_float = Rounding::faithful;
  return problem.is_primitive() ? problem.primitive().modes.loosened(result, problem.arguments())
                                : result;
}

bool Contract::needs_exact_int8(const Problem& problem, const std::vector<Tensor>& inputs) const {
  const KernelGraph& graph = problem.graph();
  return !exact_int8_implementations.empty() &&
         std::ranges::any_of(graph.body.nodes, [&](const Node& node) {
           return graph.multiplies_integers(node) && may_be_inexact(graph, node, inputs);
         });
}

bool may_halve_weights(const KernelGraph& graph, const Node& product) {
  const std::optional<Int> source = graph.source_of(product.operands[0]);
  const std::optional<Int> weights = graph.source_of(product.operands[1]);
  return source && weights && graph.arguments[*source].type.dtype == DType::s8 &&
         is_8bit(graph.arguments[*weights].type.dtype) && graph.arguments[*weights].layout.any;
}

}  // namespace tensorcheck
