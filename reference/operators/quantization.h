#pragma once

// The steps that a quantized kernel takes before and after its operator.

#include <concepts>
#include <optional>
#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Scales or zero points. They vary along the dimensions that `mask` names, and `values` repeats as
/// often as that needs. There are none when it is empty.
struct Coefficients {
  std::vector<double> values;
  Int mask = 0;
  /// For each of the last dimensions, how many neighbours share one. The last group may be short.
  Shape groups;

  // How a kernel gets them, which changes no result.
  std::optional<DType> dtype;  ///< It holds them exactly. Usually f32, and s32 for zero points.
  bool by_value = false;       ///< The one number is not in a buffer.

  bool empty() const { return values.empty(); }
  /// Whether it is all said by `values` and `mask`.
  bool is_plain() const { return groups.empty() && !dtype && !by_value; }
  /// One for each group of a tensor of `shape`.
  Tensor stored(const Shape& shape, DType usual) const;
  /// With each group written out, in the shape `masked(shape, mask)`.
  Tensor tensor(const Shape& shape, DType type) const;
  /// Element `i` of that, whose shape is `varying`.
  double at(const Shape& varying, Int i) const;
  bool operator==(const Coefficients&) const = default;
};

template <class Io>
void fields(Io& io, Coefficients& coefficients) {
  io("values", coefficients.values);
  io.unless_zero("mask", coefficients.mask);
  io("groups", coefficients.groups);
  io.unless_zero("dtype", coefficients.dtype);
  io.unless_zero("by_value", coefficients.by_value);
}

/// (x - zero_point) * scale. After a sum, a kernel may scale the terms or partial sums instead.
/// Before one, it may scale partial sums, and subtract the zero point's share from those.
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
