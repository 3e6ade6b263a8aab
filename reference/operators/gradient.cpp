#include "reference/operators/gradient.h"

#include <array>

namespace tensorcheck {
namespace {

/// Of the gradient `y` of a scale or a shift, which sums over all but the channels.
Independence by_channel(const Normalization& norm, std::span<const Shape> operands,
                        const Shape& y) {
  const Shape& x = operands[0];
  const Shape statistics = norm.statistics_shape(x);
  Independence apart{.grain = {norm.kind == NormKind::group ? y[0] / norm.groups : 1}};
  apart.operands.resize(2, only(x, norm.channel_axis(x), 0));
  apart.operands.resize(1 + norm.mean_operand(), Alignment{0});
  apart.operands.resize(operands.size(), norm.kind == NormKind::layer
                                             ? Alignment(statistics.size(), no_axis)
                                             : only(statistics, rank(statistics) - 1, 0));
  return apart;
}

}  // namespace

Saved saved_for_gradient(const Differentiable& op) {
  const auto* pool = std::get_if<Pool>(&op);
  const bool linear =
      pool != nullptr ? pool->kind != PoolKind::max : std::holds_alternative<Resample>(op);
  if (linear) return Saved::nothing;
  return std::holds_alternative<Softmax>(op) ? Saved::result : Saved::operands;
}

std::vector<Shape> result_shapes(const Gradient& op, std::span<const Shape> operands) {
  const bool saves = saved_for_gradient(op.of) != Saved::nothing;
  require(saves ? operands.size() > 1 : operands.size() == 1,
          "a gradient takes dy and what the forward pass has saved");
  const std::span<const Shape> forward = saves ? operands.subspan(1) : std::span(&op.shape, 1);
  Differentiable of = op.of;
  Int variables = std::ssize(forward);
  if (auto* const norm = std::get_if<Normalization>(&of)) {
    norm->statistics = Statistics::given;
    variables = norm->mean_operand();
  }
  const auto result = [&](const auto& kind) { return result_shapes(kind, forward)[0]; };
  require(std::visit(result, of) == operands[0], "dy lacks the shape of the operator's result");
  require(op.operand >= 0 && op.operand < variables && forward[op.operand] == op.shape,
          "a gradient has the shape of its operand");
  if (const auto* binary = std::get_if<Binary>(&of)) {
    require(binary->function == BinaryFunction::prelu && forward[0] == operands[0] &&
                rank(forward[1]) == rank(forward[0]),
            "of the binary operators only prelu has a gradient, where just its slopes broadcast");
  }
  return {op.shape};
}

std::vector<Shape> result_shapes(const LayerGradient& op, std::span<const Shape> operands) {
  require(operands.size() == 2, "the gradient of a layer takes dy and the other factor");
  const std::array factors{op.of_weights ? operands[1] : op.shape,
                           op.of_weights ? op.shape : operands[1]};
  const auto forward = [&](const auto& layer) { return result_shapes(layer, factors)[0]; };
  require(std::visit(forward, op.layer) == operands[0], "dy lacks the shape of the layer's result");
  return {op.shape};
}

std::vector<Shape> result_shapes(const BiasGradient& /*op*/, std::span<const Shape> operands) {
  require(operands.size() == 1 && rank(operands[0]) >= 2,
          "the gradient of a bias takes a dy with channels");
  return {{operands[0][1]}};
}

std::vector<Shape> result_shapes(const UnaryGradient& /*op*/, std::span<const Shape> operands) {
  require(operands.size() == 2 && operands[0] == operands[1],
          "the gradient of a function takes dy and a point of one shape");
  return {operands[0]};
}

Independence independence(const Gradient& op, std::span<const Shape> operands, const Shape& y) {
  // A gradient mixes the elements that its operator does.
  return std::visit(Overloaded{[&](const Normalization& norm) {
                                 if (op.operand > 0) return by_channel(norm, operands, y);
                                 Independence apart = independence(norm, operands.subspan(1), y);
                                 apart.operands.insert(apart.operands.begin(),
                                                       trailing(y, rank(y)));
                                 apart.further_results.clear();
                                 return apart;
                               },
                               [&](const Binary&) { return mixing_along({}, operands, y); },
                               [&](const auto& kind) { return independence(kind, operands, y); }},
                    op.of);
}

Independence independence(const LayerGradient& op, std::span<const Shape> operands,
                          const Shape& y) {
  const Shape& dy = operands[0];
  const auto* conv = std::get_if<Conv>(&op.layer);
  const Int groups = conv == nullptr ? 1 : conv->groups;
  Independence apart = mixing_along(conv == nullptr ? spatial_axes(y) : std::vector<Int>(), {}, y);
  // With groups, the channels of all tensors run along those.
  if (op.of_weights) {
    apart.operands = {only(dy, 1, 0), only(operands[1], 1, groups > 1 ? 0 : 1)};
    if (groups > 1) {
      apart.grain[0] = y[0] / groups;
      apart.grain[1] = y[1];
    }
  } else {
    apart.operands = {only(dy, 0, 0), only(operands[1], groups > 1 ? 0 : 1, 1)};
    if (groups > 1) {
      apart.grain[1] = y[1] / groups;
      apart.operands[0][1] = 1;
    }
  }
  return apart;
}

Independence independence(const BiasGradient& /*op*/, std::span<const Shape> operands,
                          const Shape& /*y*/) {
  return {.grain = {1}, .operands = {only(operands[0], 1, 0)}};
}

}  // namespace tensorcheck
