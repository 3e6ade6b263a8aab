#pragma once

// The operators of a backward pass. dy is the gradient of the forward operator's result.

#include <optional>
#include <span>
#include <type_traits>
#include <variant>
#include <vector>

#include "reference/operators/kernel_operator.h"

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

/// The other operators that have a gradient. Of the binary ones, that is prelu.
using Differentiable = std::variant<Pool, Resample, Softmax, Normalization, LocalResponse, Binary>;

template <class... Ops>
std::optional<Differentiable> differentiable(const std::variant<Ops...>& op) {
  if (const auto* binary = std::get_if<Binary>(&op);
      binary != nullptr && binary->function != BinaryFunction::prelu)
    return std::nullopt;
  return std::visit(
      []<class Op>(const Op& kind) -> std::optional<Differentiable> {
        if constexpr (std::is_constructible_v<Differentiable, Op>) return kind;
        return std::nullopt;
      },
      op);
}

/// What a backward pass needs of the forward one.
enum class Saved {
  nothing,
  operands,  ///< A normalization's end with its statistics, wherever those came from.
  result,
};
Saved saved_for_gradient(const Differentiable& op);

/// Operands (dy, what is saved): the gradient of one operand of `of`. A window with several maxima
/// may pass its gradient to any of them.
struct Gradient {
  static constexpr const char* tag = "gradient";
  Differentiable of;
  Int operand = 0;
  Shape shape;  ///< Of that operand.
  bool operator==(const Gradient&) const = default;
};

template <class Io>
void fields(Io& io, Gradient& op) {
  io("of", op.of);
  io.unless_zero("operand", op.operand);
  io("shape", op.shape);
}

std::vector<Shape> result_shapes(const Gradient& op, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const LayerGradient& op, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const BiasGradient& op, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const UnaryGradient& op, std::span<const Shape> operands);
Independence independence(const Gradient& op, std::span<const Shape> operands, const Shape& y);
Independence independence(const LayerGradient& op, std::span<const Shape> operands, const Shape& y);
Independence independence(const BiasGradient& op, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
