#include "reference/operators/matmul.h"

#include <utility>

namespace tensorcheck {

std::vector<Shape> result_shapes(const MatMul& matmul, std::span<const Shape> operands) {
  require(operands.size() == 2 || operands.size() == 3,
          "a matrix product takes two operands and an optional bias");
  Shape a = operands[0];
  Shape b = operands[1];
  require(rank(a) >= 2 && rank(b) >= 2, "a matrix product needs operands of rank 2 or more");
  if (matmul.transpose_a) std::swap(a[rank(a) - 2], a.back());
  if (matmul.transpose_b) std::swap(b[rank(b) - 2], b.back());
  if (a.back() != b[rank(b) - 2]) {
    throw ShapeError("the inner sizes of " + to_string(a) + " and " + to_string(b) + " differ");
  }
  const Shape batch = broadcast_shape(dims(a, 0, rank(a) - 2), dims(b, 0, rank(b) - 2));
  const Shape y = joined(batch, {a[rank(a) - 2], b.back()});
  require(operands.size() == 2 || broadcast_shape(y, operands[2]) == y,
          "the bias must broadcast to the product");
  return {y};
}

std::vector<Shape> result_shapes(const InnerProduct&, std::span<const Shape> operands) {
  require(operands.size() == 2 || operands.size() == 3,
          "an inner product takes an input, weights and an optional bias");
  const Shape& x = operands[0];
  const Shape& w = operands[1];
  if (rank(x) < 2 || rank(w) < 2 || dims(x, 1, rank(x)) != dims(w, 1, rank(w))) {
    throw ShapeError("input " + to_string(x) + " and weights " + to_string(w) +
                     " must agree after their first dimension");
  }
  require(operands.size() == 2 || operands[2] == Shape{w[0]},
          "the bias must have one value for each output channel");
  return {{x[0], w[0]}};
}

Independence independence(const MatMul& matmul, std::span<const Shape> operands, const Shape& y) {
  Independence apart = mixing_along({}, operands, y);
  const auto leave_out_sum = [](Alignment& factor, Int summed, bool transposed) {
    factor.end()[summed] = no_axis;
    if (transposed) std::swap(factor.end()[-2], factor.end()[-1]);
  };
  leave_out_sum(apart.operands[0], -1, matmul.transpose_a);
  leave_out_sum(apart.operands[1], -2, matmul.transpose_b);
  return apart;
}

Independence independence(const InnerProduct& /*product*/, std::span<const Shape> operands,
                          const Shape& y) {
  Independence apart = mixing_along({}, {}, y);
  apart.operands = {only(operands[0], 0, 0), only(operands[1], 0, 1), {1}};
  apart.operands.resize(operands.size());
  return apart;
}

}  // namespace tensorcheck
