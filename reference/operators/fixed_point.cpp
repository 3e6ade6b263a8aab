#include "reference/operators/fixed_point.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const Table&, std::span<const Shape> operands) {
  require(operands.size() == 2, "a look-up takes an operand and a table");
  require(rank(operands[1]) == 1, "the table must have rank 1");
  return {operands[0]};
}

std::vector<Shape> result_shapes(const Rescale&, std::span<const Shape> operands) {
  require(operands.size() == 3, "rescaling takes an operand, multipliers and shifts");
  const Shape& x = operands[0];
  for (const Shape& shape : operands.subspan(1)) {
    require(shape == Shape{1} || (!x.empty() && shape == Shape{x.back()}),
            "multipliers and shifts must hold one value, or one for each channel");
  }
  return {x};
}

std::vector<Shape> result_shapes(const ShiftedProduct&, std::span<const Shape> operands) {
  require(operands.size() == 3, "a shifted product takes two factors and a shift");
  require(element_count(operands[2]) == 1, "the shift must have one element");
  return {broadcast_shape(operands[0], operands[1])};
}

std::vector<Shape> result_shapes(const FixedPointAverage& average,
                                 std::span<const Shape> operands) {
  return result_shapes(Pool{PoolKind::average, average.kernel, average.window}, operands);
}

}  // namespace tensorcheck
