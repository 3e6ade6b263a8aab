#include "reference/operators/conv.h"

namespace tensorcheck {

std::vector<Shape> result_shapes(const Conv& conv, std::span<const Shape> operands) {
  require(operands.size() == 2 || operands.size() == 3,
          "a convolution takes an input, weights and an optional bias");
  const Shape& x = operands[0];
  const Shape& w = operands[1];
  const std::string both = "input " + to_string(x) + " and weights " + to_string(w);
  if (rank(x) != std::ssize(conv.window) + 2 || rank(w) != rank(x)) {
    throw ShapeError(both + " must have rank " + std::to_string(conv.window.size() + 2));
  }
  require(conv.groups > 0, "the group count must be positive");
  if (x[1] % conv.groups != 0 || x[1] / conv.groups != w[1] || w[0] % conv.groups != 0) {
    throw ShapeError("the channels of " + both + " do not fit " + std::to_string(conv.groups) +
                     " group(s)");
  }
  require(operands.size() == 2 || operands[2] == Shape{w[0]},
          "the bias must have one value for each output channel");
  Shape y{x[0], w[0]};
  for (Int d = 2; d < rank(x); ++d) {
    const WindowAxis& axis = conv.window[d - 2];
    y.push_back(conv.transposed ? axis.covered_size(x[d], w[d]) : axis.window_count(x[d], w[d]));
  }
  return {y};
}

Independence independence(const Conv& conv, std::span<const Shape> operands, const Shape& y) {
  Independence apart = mixing_along({}, {}, y);
  apart.operands = {only(operands[0], 0, 0), only(operands[1], 0, 1), {1}};
  apart.operands.resize(operands.size());
  if (conv.groups > 1) {
    // The channels of all tensors then run along the groups.
    apart.grain[1] = y[1] / conv.groups;
    apart.operands[0][1] = 1;
  }
  return apart;
}

}  // namespace tensorcheck
