#pragma once

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// a [batch..., M, K] times b [batch..., K, N], plus an optional bias that broadcasts to the
/// result. Batches broadcast. A flag swaps the last two dimensions of its operand first.
struct MatMul {
  static constexpr const char* tag = "matmul";
  bool transpose_a = false;
  bool transpose_b = false;
  bool operator==(const MatMul&) const = default;
};

template <class Io>
void fields(Io& io, MatMul& op) {
  io.unless_zero("transpose_a", op.transpose_a);
  io.unless_zero("transpose_b", op.transpose_b);
}

/// A fully connected layer: x [N, rest...] and w [O, rest...] give [N, O], plus an optional
/// bias [O].
struct InnerProduct {
  static constexpr const char* tag = "inner_product";
  bool operator==(const InnerProduct&) const = default;
};

std::vector<Shape> result_shapes(const MatMul& matmul, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const InnerProduct& product, std::span<const Shape> operands);
Independence independence(const MatMul& matmul, std::span<const Shape> operands, const Shape& y);
Independence independence(const InnerProduct& product, std::span<const Shape> operands,
                          const Shape& y);

}  // namespace tensorcheck
