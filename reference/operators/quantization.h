#pragma once

// The steps that a quantized kernel takes before and after its operator.

#include <concepts>
#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Scales or zero points. They vary along the dimensions of the result that `mask` names, and
/// `values` repeats as often as that needs. There are none when it is empty.
struct Coefficients {
  std::vector<double> values;
  Int mask = 0;

  bool empty() const { return values.empty(); }
  /// All of them, with the shape `masked(result, mask)`.
  Tensor tensor(const Shape& result, DType dtype) const;
  bool operator==(const Coefficients&) const = default;
};

template <class Io>
void fields(Io& io, Coefficients& coefficients) {
  io("values", coefficients.values);
  io.unless_zero("mask", coefficients.mask);
}

/// (x - zero_point) * scale. After a sum, a kernel may scale the terms or partial sums instead.
struct Dequantize {
  static constexpr const char* tag = "dequantize";
  static constexpr bool elementwise = true;
  Coefficients scale;
  Coefficients zero_point;
  bool operator==(const Dequantize&) const = default;
};

/// x / scale + zero_point, not yet rounded to an integer.
struct Quantize {
  static constexpr const char* tag = "quantize";
  static constexpr bool elementwise = true;
  Coefficients scale;
  Coefficients zero_point;
  bool operator==(const Quantize&) const = default;
};

template <class Op>
concept HasCoefficients = std::same_as<Op, Dequantize> || std::same_as<Op, Quantize>;

template <class Io, HasCoefficients Op>
void fields(Io& io, Op& op) {
  io("scale", op.scale);
  io("zero_point", op.zero_point);
}

std::vector<Shape> result_shapes(const Dequantize& op, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Quantize& op, std::span<const Shape> operands);

/// Throws ShapeError unless `mask` names dimensions of `result` alone.
void validate_mask(Int mask, const Shape& result);

}  // namespace tensorcheck
