#include "properties/verify/quantization_loss.h"

#include <algorithm>

namespace tensorcheck {
namespace {

/// x / scale may be computed in f64 with the scale as written, or as x times a reciprocal. Either
/// is within three roundings of the quotient. This also lets a tie go either way.
double quotient_error(DType type) { return 4 * float_format(type).unit_roundoff; }

/// An integer kernel rounds twice, so it is off by up to 3/4 of a step and may give either
/// neighbour of x / scale. Half a step before the rounding allows just those two. It is also the
/// most that quantizing loses of a number within the type's range.
constexpr double half_step = 0.5;

void give_slack(Graph& graph, ValueId value, double steps) {
  for (Node& node : graph.body.nodes) {
    if (node.results.size() != 1 || node.results[0] != value) continue;
    node.slack = {steps, quotient_error(graph.types[value].dtype)};
  }
}

}  // namespace

void allow_quantization_loss(Graph& graph, const Graph& other) {
  for (const Quantization& own : graph.quantizations) {
    const auto count = [&](const Graph& in, Quantizer by) {
      return std::ranges::count_if(in.quantizations, [&](const Quantization& each) {
        return each.type == own.type && each.by == by;
      });
    };
    if (!own.steps || count(graph, own.by) == count(other, own.by)) continue;
    // Where both programs have integer kernels and no cast took the place of one, half a step on
    // each would add up along a chain, and hide an operator that was dropped.
    const bool kernels_alike = count(graph, Quantizer::kernel) > 0 &&
                               count(other, Quantizer::kernel) > 0 &&
                               count(graph, Quantizer::cast) == count(other, Quantizer::cast);
    const bool integer =
        !kernels_alike && (own.by == Quantizer::kernel || count(other, Quantizer::kernel) > 0);
    give_slack(graph, *own.steps, integer ? half_step : 0);
    if (std::ranges::count(other.quantizations, own.type, &Quantization::type) > 0) continue;
    for (const ValueId restored : own.restored) give_slack(graph, restored, half_step);
  }
}

bool quantizes_unasked(const Graph& source, const Graph& rewritten,
                       std::optional<DType> narrows_to) {
  return std::ranges::any_of(rewritten.quantizations, [&](const Quantization& own) {
    const bool asked = narrows_to && !is_float(*narrows_to) &&
                       bit_width(rewritten.types[own.stored].dtype) >= bit_width(*narrows_to);
    return !asked && std::ranges::count(source.quantizations, own.type, &Quantization::type) == 0;
  });
}

}  // namespace tensorcheck
