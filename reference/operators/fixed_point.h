#pragma once

// Operators of quantized networks, in integer arithmetic alone.

#include <span>
#include <vector>

#include "reference/operators/pool.h"

namespace tensorcheck {

/// Operands (x, table). An 8-bit x picks one of 256 entries, the first for its least value. A
/// 16-bit x interpolates between 513 entries, and its result keeps 7 fraction bits.
struct Table {
  static constexpr const char* tag = "table";
  bool operator==(const Table&) const = default;
};

enum class ScaleRounding {
  single,   ///< To nearest, ties up.
  twice,    ///< As if rounded at bit 31 first, as gemmlowp does.
  inexact,  ///< As `single`, or in floating point with 23 fraction bits.
};

/// Operands (x, multiplier, shift): x * multiplier / 2^shift. The last two hold one value, or one
/// for each index of the last dimension of x. A multiplier has 16 or 32 bits.
struct Rescale {
  static constexpr const char* tag = "rescale";
  ScaleRounding rounding = ScaleRounding::single;
  bool operator==(const Rescale&) const = default;
};

/// Operands (a, b, a shift of one element): a * b / 2^shift to nearest, ties up. The first two
/// broadcast. With a shift of zero the product wraps.
struct ShiftedProduct {
  static constexpr const char* tag = "shifted_product";
  bool operator==(const ShiftedProduct&) const = default;
};

/// Average pooling that multiplies each sum by a 32-bit reciprocal of its count of real cells.
struct FixedPointAverage {
  static constexpr const char* tag = "fixed_point_average";
  Shape kernel;
  Window window;
  bool operator==(const FixedPointAverage&) const = default;
};

std::vector<Shape> result_shapes(const Table& table, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Rescale& rescale, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const ShiftedProduct& product, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const FixedPointAverage& average, std::span<const Shape> operands);

}  // namespace tensorcheck
