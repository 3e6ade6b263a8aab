#include "reference/operators/gradient.h"

#include <array>

namespace tensorcheck {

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
