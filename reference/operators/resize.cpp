#include "reference/operators/resize.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const Resize& resize, std::span<const Shape> operands) {
  require(operands.size() == 1 && rank(operands[0]) == 4, "resizing takes one operand of rank 4");
  Shape y = operands[0];
  for (Int d = 1; d <= 2; ++d) {
    const ResizeAxis& axis = resize.axes[d - 1];
    require(axis.numerator > 0 && axis.denominator > 0, "a scale must be positive");
    for (const Int value : {axis.numerator, axis.denominator, axis.offset, axis.border, y[d]}) {
      if (value > max_parameter || value < -max_parameter) {
        throw LimitError("a resize parameter is past the limit of " +
                         std::to_string(max_parameter));
      }
    }
    const Int span = (y[d] - 1) * axis.numerator - axis.offset + axis.border;
    require(y[d] > 0 && span >= 0, "the offset and the border leave nothing to sample");
    y[d] = span / axis.denominator + 1;
  }
  return {y};
}

}  // namespace tensorcheck
