#pragma once

// The common steps that follow a product, in a form that vector code can apply to plain numbers.

#include <optional>
#include <span>
#include <vector>

#include "reference/fast/float_view.h"
#include "reference/fast/parts.h"

namespace tensorcheck::fast {

/// A tensor that is broadcast to the output.
struct Broadcast {
  FloatView view;
  std::vector<Int> strides;  ///< Along the dimensions of the output.
};

/// x = function(x, scale * operand + shift).
struct Step {
  enum class Function { add, multiply, divide, max, min, leaky };

  Function function;
  Broadcast operand;
  double scale = 1;
  double shift = 0;

  /// Whatever rests on a number at or past the limit of f32 becomes NaN.
  void apply(std::span<double> numbers, const float* operands) const;
};

/// The shape of an operand of a step, or of the bias of a product, lined up with the last
/// dimensions of the result.
Shape lined_up(const Graph& graph, const Node& node, Int position);

/// The bias of the product at the head of `chain`, and all that follows it, or nothing if a step
/// has no such form. Their further operands must be loaded from buffers.
std::optional<std::vector<Step>> steps_of(const Call& call, const Chain& chain);

/// Whether the steps leave the sums as they are, but for a bias.
bool only_adds_bias(const Chain& chain);
/// Whether the errors of the sums can be seen after the steps, and so be judged together.
bool keeps_errors_of_sums(const Chain& chain);

}  // namespace tensorcheck::fast
