#include "reference/operators/independence.h"

#include <numeric>

namespace tensorcheck {

Alignment trailing(const Shape& shape, Int result_rank) {
  Alignment alignment(shape.size());
  std::iota(alignment.begin(), alignment.end(), result_rank - rank(shape));
  return alignment;
}

Alignment only(const Shape& shape, Int dimension, Int along) {
  Alignment alignment(shape.size(), no_axis);
  alignment[dimension] = along;
  return alignment;
}

Independence mixing_along(const std::vector<Int>& axes, std::span<const Shape> operands,
                          const Shape& y) {
  Independence apart{.grain = Shape(y.size(), 1)};
  for (const Int axis : axes) apart.grain[axis] = y[axis];
  for (const Shape& operand : operands) apart.operands.push_back(trailing(operand, rank(y)));
  return apart;
}

std::vector<Int> spatial_axes(const Shape& shape) {
  return trailing(dims(shape, 2, rank(shape)), rank(shape));
}

}  // namespace tensorcheck
