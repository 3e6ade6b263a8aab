#include "reference/operators/pool.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const Pool& pool, std::span<const Shape> operands) {
  require(operands.size() == 1, "pooling takes one operand");
  const Shape& x = operands[0];
  const Int axes = rank(pool.adaptive.empty() ? pool.kernel : pool.adaptive);
  if (rank(x) != axes + 2) {
    throw ShapeError("input " + to_string(x) + " must have rank " + std::to_string(axes + 2));
  }
  Shape y{x[0], x[1]};
  if (!pool.adaptive.empty()) {
    for (Int d = 0; d < axes; ++d) {
      require(pool.adaptive[d] > 0 && x[d + 2] > 0, "adaptive pooling needs positive sizes");
    }
    return {joined(y, pool.adaptive)};
  }
  require(std::ssize(pool.window) == axes, "the kernel and the window differ in rank");
  for (Int d = 0; d < axes; ++d) {
    y.push_back(pool.window[d].window_count(x[d + 2], pool.kernel[d], pool.ceil_mode));
  }
  return {y};
}

Independence independence(const Pool& /*pool*/, std::span<const Shape> operands, const Shape& y) {
  return mixing_along(spatial_axes(y), operands, y);
}

}  // namespace tensorcheck
