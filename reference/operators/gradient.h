#pragma once

// The operators of a backward pass. dy is the gradient of the forward operator's result.

#include <span>
#include <variant>
#include <vector>

#include "reference/operators/conv.h"
#include "reference/operators/elementwise.h"
#include "reference/operators/matmul.h"

namespace tensorcheck {

/// Operands (dy, the other factor): the gradient of the input or of the weights of a layer.
struct LayerGradient {
  static constexpr const char* tag = "layer_gradient";
  std::variant<Conv, InnerProduct> layer;
  bool of_weights = false;
  Shape shape;  ///< Of the result, which a stride leaves open.
  bool operator==(const LayerGradient&) const = default;
};

template <class Io>
void fields(Io& io, LayerGradient& op) {
  io("layer", op.layer);
  io.unless_zero("of_weights", op.of_weights);
  io("shape", op.shape);
}

/// Sums dy [N, C, ...] to [C].
struct BiasGradient {
  static constexpr const char* tag = "bias_gradient";
  bool operator==(const BiasGradient&) const = default;
};

/// Operands (dy, point): dy times the derivative of `function`. The point is the function's
/// operand, or with `from_result` its result.
struct UnaryGradient {
  static constexpr const char* tag = "unary_gradient";
  static constexpr bool elementwise = true;
  Unary function;
  bool from_result = false;
  bool operator==(const UnaryGradient&) const = default;
};

template <class Io>
void fields(Io& io, UnaryGradient& op) {
  io("function", op.function);
  io.unless_zero("from_result", op.from_result);
}

std::vector<Shape> result_shapes(const LayerGradient& op, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const BiasGradient& op, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const UnaryGradient& op, std::span<const Shape> operands);
Independence independence(const LayerGradient& op, std::span<const Shape> operands, const Shape& y);
Independence independence(const BiasGradient& op, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
