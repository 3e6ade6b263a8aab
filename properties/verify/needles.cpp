#include "properties/verify/needles.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "properties/values/fill.h"
#include "properties/verify/agreement.h"
#include "properties/verify/nodes.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {
namespace {

/// The shape of `operand`, with 1 in each dimension along which `node` sums.
Shape rows_of(const Graph& graph, const Node& node, std::size_t operand) {
  const Operator& op = *node.op();
  Shape shape = graph.types[node.operands[operand]].shape;
  if (const auto* matmul = kernel_if<MatMul>(op)) {
    const bool along_last = operand == 0 ? !matmul->transpose_a : matmul->transpose_b;
    shape[rank(shape) - (along_last ? 1 : 2)] = 1;
    return shape;
  }
  if (const auto* softmax = kernel_if<Softmax>(op))
    return masked(shape, ~(Int{1} << softmax->axis));
  if (kernel_if<Reduce>(op) != nullptr) return graph.types[node.results[0]].shape;
  return masked(shape, kernel_if<Pool>(op) != nullptr ? 0b11 : 0b1);
}

long double neutral_element(const Operator& op) {
  const auto* reduce = kernel_if<Reduce>(op);
  if (reduce != nullptr && reduce->kind == ReduceKind::product) return 1;
  return kernel_if<Softmax>(op) != nullptr ? vanishing_exponent : 0;
}

/// The places of a row in the order of their turns.
std::vector<Int> turn_order(Int length, std::uint64_t seed) {
  // Tails, and the places on either side of a multiple of a power of two from this one on.
  constexpr int least_block_bits = 4;
  const auto priority = [&](Int place) {
    const auto bits = static_cast<std::uint64_t>(place);
    const bool splits_in_two = place == length / 2 || place + 1 == length / 2;
    const int block = place == 0 || place + 1 == length ? 65
                      : splits_in_two ? 64
                                      : std::max(std::countr_zero(bits), std::countr_one(bits));
    return std::pair(block < least_block_bits ? 0 : -block, mix(seed, place));
  };
  std::vector<Int> order(length);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, priority);
  return order;
}

}  // namespace

bool is_long_sum(Int terms, DType type) {
  return largest_rounding_gap(type) * static_cast<double>(4 * terms) > 1;
}

NeedleInputs::NeedleInputs(const Changes& changes, const Numerics& numerics, DType coarsest,
                           std::uint64_t seed)
    : numerics_(numerics), seed_(seed) {
  std::map<Int, Int> out_of_reach;  // By their lengths; the source's less the rewritten graph's.
  for (const ComparedGraph* side : {&changes.source, &changes.rewritten}) {
    const Graph& graph = *side->graph;
    const std::vector<Int>& steerable = sides_.emplace_back(*side).elements;
    for_each_node(graph.body, [&](const Node& node) {
      const Int summed = summed_terms(graph, node);
      if (!is_long_sum(summed, coarsest) || element_count(graph.types[node.results[0]].shape) == 0)
        return;
      if (!side->varies[node.results[0]] || side->shared[node.results[0]]) return;
      const std::size_t k = is_product_sum(&node) && steerable[node.operands[0]] == 0 ? 1 : 0;
      const ValueId factor = node.operands[k];
      if (steerable[factor] == 0) {
        out_of_reach[summed] += side == &changes.source ? 1 : -1;
        const auto is_new = [&](ValueId id) { return !side->varies[id] && !side->shared[id]; };
        if (std::ranges::any_of(node.operands, is_new)) reaches_every_sum_ = false;
        return;
      }
      // Inputs that make the source's sums sparse do so for those that took their place.
      if (!factors_.empty() && factors_[0].side != sides_.size() - 1) return;
      const Shape rows = rows_of(graph, node, k);
      const Int length = element_count(graph.types[factor].shape) / element_count(rows);
      // A row of an image is longer than the sum of one window.
      const Int needles = std::clamp<Int>(terms * length / summed, 1, length);
      factors_.push_back({sides_.size() - 1, factor, rows, turn_order(length, seed),
                          neutral_element(*node.op()), needles});
    });
  }
  for (const auto& [summed, count] : out_of_reach)
    reaches_every_sum_ = reaches_every_sum_ && count == 0;
}

Int NeedleInputs::rounds() const {
  Int most = 0;
  for (const Factor& factor : factors_) {
    const Int at_once = factor.needles * element_count(factor.rows);
    most = std::max(most, (std::ssize(factor.order) + at_once - 1) / at_once);
  }
  return most * std::ssize(factors_);
}

std::vector<Tensor> NeedleInputs::aim(Int round, std::vector<Tensor> inputs) const {
  const Int turn = round / std::ssize(factors_);
  // Sums may be added up in turn, so all become sparse. The last one to be steered has its way.
  for (Int i = 1; i <= std::ssize(factors_); ++i) {
    const Factor& factor = factors_[(round + i) % factors_.size()];
    const SteerableGraph& steerable = sides_[factor.side];
    const Shape& shape = steerable.side->graph->types[factor.value].shape;
    Targets targets(element_count(shape), factor.neutral);
    Int next = turn * factor.needles * element_count(factor.rows);
    for (const std::vector<Int>& row : slices(shape, factor.rows)) {
      for (const Int end = next + factor.needles; next < end; ++next) {
        // Odd turns have both signs; in the others, the terms pass a relu.
        const std::uint64_t random = mix(seed_, next);
        const Int sign = turn % 2 == 1 && random % 2 == 0 ? -1 : 1;
        targets[row[factor.order[next % factor.order.size()]]] =
            sign * static_cast<Int>(1 + random / 2 % 2);
      }
    }
    Steering steering(steerable, numerics_, std::move(inputs));
    steering.steer(factor.value, targets, turn, std::nullopt);
    inputs = std::move(steering.inputs());
  }
  return inputs;
}

bool NeedleInputs::are_sparse(const std::vector<Tensor>& inputs) const {
  if (!reaches_every_sum_) return false;
  return std::ranges::all_of(factors_, [&](const Factor& factor) {
    const SteerableGraph& steerable = sides_[factor.side];
    const Targets elements =
        Steering(steerable, numerics_, inputs)
            .elements(factor.value, steerable.side->graph->types[factor.value].shape);
    // Together, those that steering left near the neutral element weigh less than one needle.
    const auto counts = [&](long double element) {
      return !(std::abs(element - factor.neutral) * std::ssize(factor.order) < 1);
    };
    return std::ranges::count_if(elements, counts) <=
           2 * factor.needles * element_count(factor.rows);
  });
}

}  // namespace tensorcheck
