#include "reference/operators/indexing.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const ArgMax& argmax, std::span<const Shape> operands) {
  require(operands.size() == 1, "argmax takes one operand");
  Shape y = operands[0];
  require(argmax.axis >= 0 && argmax.axis < rank(y), "the axis is out of range");
  y.erase(y.begin() + argmax.axis);
  return {y};
}

std::vector<Shape> result_shapes(const Gather&, std::span<const Shape> operands) {
  require(operands.size() == 2, "a gather takes values and indices");
  const Shape& values = operands[0];
  const Shape& indices = operands[1];
  if (rank(values) != 3 || rank(indices) != 2 || values[0] != indices[0]) {
    throw ShapeError("values " + to_string(values) + " and indices " + to_string(indices) +
                     " must be NxKxC and NxW");
  }
  return {{values[0], indices[1], values[2]}};
}

std::vector<Shape> result_shapes(const Scatter&, std::span<const Shape> operands) {
  require(operands.size() == 3, "a scatter takes values, indices and updates");
  const Shape updates = result_shapes(Gather{}, operands.first(2))[0];
  if (operands[2] != updates) {
    throw ShapeError("the updates are " + to_string(operands[2]) + ", not " + to_string(updates));
  }
  return {operands[0]};
}

}  // namespace tensorcheck
