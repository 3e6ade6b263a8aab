#include "reference/operators/normalization.h"

namespace tensorcheck {

Shape Normalization::statistics_shape(const Shape& x) const {
  if (kind == NormKind::batch) return {x[1]};
  if (kind == NormKind::layer) return dims(x, 0, rank(x) - 1);
  return {x[0], groups};
}

std::vector<Shape> Normalization::operand_shapes(const Shape& x) const {
  require(rank(x) >= 2, "a normalization needs an input of rank 2 or more");
  std::vector<Shape> shapes(mean_operand(), Shape{x[channel_axis(x)]});
  shapes[0] = x;
  if (statistics == Statistics::given) shapes.resize(variance_operand() + 1, statistics_shape(x));
  return shapes;
}

std::vector<Shape> result_shapes(const Normalization& norm, std::span<const Shape> operands) {
  require(!operands.empty(), "a normalization needs an input");
  const Shape& x = operands[0];
  const std::vector<Shape> expected = norm.operand_shapes(x);
  require(operands.size() == expected.size(),
          "the operands of the normalization do not match its scale, shift and statistics");
  for (std::size_t i = 1; i < expected.size(); ++i) {
    if (operands[i] != expected[i]) {
      throw ShapeError("operand " + std::to_string(i) + " has shape " + to_string(operands[i]) +
                       ", but input " + to_string(x) + " needs " + to_string(expected[i]));
    }
  }
  require(norm.epsilon >= 0, "epsilon must not be negative");
  require(norm.groups > 0 && x[1] % norm.groups == 0, "the groups must divide the channels");
  if (norm.statistics != Statistics::returned) return {x};
  if (norm.rms) return {x, norm.statistics_shape(x)};
  return {x, norm.statistics_shape(x), norm.statistics_shape(x)};
}

std::vector<Shape> result_shapes(const Softmax& softmax, std::span<const Shape> operands) {
  require(operands.size() == 1, "softmax takes one operand");
  require(softmax.axis >= 0 && softmax.axis < rank(operands[0]), "the axis is out of range");
  return {operands[0]};
}

Independence independence(const Normalization& norm, std::span<const Shape> operands,
                          const Shape& y) {
  std::vector<Int> mixed;
  if (norm.statistics != Statistics::given) {
    mixed = norm.kind == NormKind::layer ? std::vector{norm.channel_axis(y)} : spatial_axes(y);
    if (norm.kind == NormKind::batch) mixed.push_back(0);
  }
  Independence apart = mixing_along(mixed, operands.first(1), y);
  if (norm.kind == NormKind::group) apart.grain[1] = y[1] / norm.groups;

  const Shape statistics = norm.statistics_shape(y);
  const Alignment channels{norm.channel_axis(y)};
  const Alignment of_statistics =
      norm.kind == NormKind::batch ? channels : trailing(statistics, rank(statistics));
  apart.operands.resize(norm.mean_operand(), channels);
  apart.operands.resize(operands.size(), of_statistics);
  if (norm.statistics == Statistics::returned)
    apart.further_results.resize(norm.rms ? 1 : 2, of_statistics);
  return apart;
}

Independence independence(const Softmax& softmax, std::span<const Shape> operands, const Shape& y) {
  return mixing_along({softmax.axis}, operands, y);
}

}  // namespace tensorcheck
