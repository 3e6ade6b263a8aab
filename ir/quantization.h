#pragma once

// The `!quant.uniform` types, and their arithmetic as nodes of a graph. No MLIR header is needed.

#include <optional>
#include <string_view>
#include <vector>

#include "reference/graph/graph.h"

namespace mlir {
class MLIRContext;
class Operation;
class Type;
}  // namespace mlir

namespace tensorcheck {

/// A stored integer q from `least` to `most` stands for scale * (q - zero point).
struct QuantizedType {
  DType storage = DType::s8;
  Int least = -128;
  Int most = 127;
  DType expressed = DType::f32;
  /// When set, each index along this axis has its own scale and zero point.
  std::optional<Int> axis;
  std::vector<double> scales;
  std::vector<Int> zero_points;

  /// Those of index `i` along the axis, if there is one.
  double scale(Int i = 0) const { return scales[axis ? i : 0]; }
  Int zero_point(Int i = 0) const { return zero_points[axis ? i : 0]; }
  bool operator==(const QuantizedType&) const = default;
};

/// The element type of a tensor, or an element type itself, if it is `!quant.uniform`. Throws
/// InputError for a malformed one, and Unsupported for storage of other than 8, 16 or 32 bits.
std::optional<QuantizedType> quantized_type_of(mlir::Type type);
std::optional<QuantizedType> quantized_operand(mlir::Operation* op, unsigned index);
std::optional<QuantizedType> quantized_result(mlir::Operation* op, unsigned index = 0);
mlir::Type to_element_type(const QuantizedType& type, mlir::MLIRContext* context);

/// The type whose steps span the finite range from `low` to `high`, and zero. A range no wider than
/// 1e-6 is first widened to include +-5e-7.
QuantizedType type_for_range(double low, double high, DType storage);

/// Where x / scale lies halfway between two integers.
enum class Ties {
  away_then_offset,  ///< TFLite: away from zero, and then the zero point is added.
  offset_then_even,  ///< StableHLO: the zero point is added, and then to even.
};

/// The stored integers nearest to `value`, within the type's range. With `Quantizer::kernel`, the
/// value stands for what an integer kernel computes.
ValueId quantize(GraphBuilder& builder, ValueId value, const QuantizedType& type, Ties ties,
                 Quantizer by = Quantizer::cast);
ValueId dequantize(GraphBuilder& builder, ValueId stored, const QuantizedType& type);

/// `stored` less its zero points, in s32.
ValueId centred(GraphBuilder& builder, ValueId stored, const QuantizedType& type);
/// Records that an integer kernel gave `stored`.
void note_kernel_result(GraphBuilder& builder, ValueId stored, const QuantizedType& type);

}  // namespace tensorcheck
