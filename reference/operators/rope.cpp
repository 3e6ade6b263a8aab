#include "reference/operators/rope.h"

#include <cmath>

namespace tensorcheck {

std::vector<Shape> result_shapes(const Rope& rope, std::span<const Shape> operands) {
  require(operands.size() == 2 || operands.size() == 3,
          "rope takes x and the positions, or x, cos and sin");
  const Shape& x = operands[0];
  require(rank(x) >= 2, "x needs a dimension for the tokens and one for their elements");
  const Int rotated = rope.rotated_in(x);
  require(rotated > 0 && rotated <= x.back() && rotated % 2 == 0,
          "an even number of a row's elements must be rotated");
  require(rope.base > 0 && std::isfinite(rope.base), "the base must be positive and finite");
  Shape wanted = dims(x, 0, rank(x) - 1);
  if (operands.size() == 3) {
    wanted.push_back(rotated / 2);
    require(
        operands[1] == operands[2] && !operands[1].empty() && operands[1].back() == wanted.back(),
        "cos and sin need one shape, with a column for each pair");
  }
  if (broadcast_shape(operands[1], wanted) != wanted)
    throw ShapeError(to_string(operands[1]) + " does not broadcast to " + to_string(wanted));
  return {x};
}

}  // namespace tensorcheck
