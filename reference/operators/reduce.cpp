#include "reference/operators/reduce.h"

#include <algorithm>

namespace tensorcheck {

std::vector<Shape> result_shapes(const Reduce& reduce, std::span<const Shape> operands) {
  require(operands.size() == 1, "a reduction takes one operand");
  require(!is_norm(reduce.kind) || reduce.p >= 1, "a norm needs p of 1 or more");
  Shape y = operands[0];
  for (const Int axis : reduce.axes) {
    require(axis >= 0 && axis < rank(y), "a reduction axis is out of range");
    require(std::ranges::count(reduce.axes, axis) == 1, "a reduction axis is repeated");
    y[axis] = 1;
  }
  return {y};
}

Independence independence(const Reduce& reduce, std::span<const Shape> operands, const Shape& y) {
  return mixing_along(reduce.axes, operands, y);
}

}  // namespace tensorcheck
