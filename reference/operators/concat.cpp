#include "reference/operators/concat.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const Concat& concat, std::span<const Shape> operands) {
  require(!operands.empty(), "a concatenation needs an operand");
  Shape y = operands[0];
  require(concat.axis >= 0 && concat.axis < rank(y), "the axis is out of range");
  const Int other_axes = ~(Int{1} << concat.axis);
  for (const Shape& shape : operands.subspan(1)) {
    if (masked(shape, other_axes) != masked(y, other_axes)) {
      throw ShapeError("shapes " + to_string(operands[0]) + " and " + to_string(shape) +
                       " differ outside axis " + std::to_string(concat.axis));
    }
    y[concat.axis] += shape[concat.axis];
  }
  return {y};
}

Independence independence(const Concat& concat, std::span<const Shape> operands, const Shape& y) {
  return mixing_along({concat.axis}, operands, y);
}

}  // namespace tensorcheck
