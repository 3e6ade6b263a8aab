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

  /// Whatever rests on a number near or past the limit of f32 becomes NaN.
  void apply(std::span<double> numbers, const float* operands) const;
};

/// That of a bias, lined up with the last dimensions of the result.
Shape bias_shape(const Problem& problem);

/// The bias, the scales, the post-ops and the zero point of a forward product, or nothing if one of
/// them has no such form.
std::optional<std::vector<Step>> steps_of(const Call& call);

/// Whether a scale, or the zero point of the result, comes after the sums.
bool rescales_its_sums(const Problem& problem);
/// Whether the errors of a product's sums can be seen in its output, and so be judged together.
bool shows_its_sums(const Problem& problem, DType output);

}  // namespace tensorcheck::fast
