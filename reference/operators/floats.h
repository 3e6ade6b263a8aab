#pragma once

// What a compiler's IR does with floats, beyond the functions of kernel libraries.

#include <span>
#include <vector>

#include "reference/operators/elementwise.h"

namespace tensorcheck {

/// Its operand, as a fast-math flag lets an operation see or give it.
struct Assumed {
  static constexpr const char* tag = "assumed";
  static constexpr bool elementwise = true;
  bool no_nans = false;        ///< NaN is unpredictable.
  bool no_infinities = false;  ///< So is an infinity.
  bool no_signed_zeros = false;
  bool operator==(const Assumed&) const = default;
};

/// One of two operands, which broadcast. Its value is that of the first.
struct Either {
  static constexpr const char* tag = "either";
  static constexpr bool elementwise = true;
  bool operator==(const Either&) const = default;
};

/// The magnitude of the first operand with the sign of the second. A NaN may have either sign.
struct CopySign {
  static constexpr const char* tag = "copy_sign";
  static constexpr bool elementwise = true;
  bool operator==(const CopySign&) const = default;
};

/// a * b + c with one rounding, on operands that broadcast.
struct FusedMultiplyAdd {
  static constexpr const char* tag = "fused_multiply_add";
  static constexpr bool elementwise = true;
  bool operator==(const FusedMultiplyAdd&) const = default;
};

enum class RoundingDirection { down, up, toward_zero, nearest_away };

/// A cast to a narrower float type, which rounds that way.
struct DirectedCast {
  static constexpr const char* tag = "directed_cast";
  static constexpr bool elementwise = true;
  RoundingDirection direction = RoundingDirection::toward_zero;
  bool operator==(const DirectedCast&) const = default;
};

inline std::vector<Shape> result_shapes(const Assumed&, std::span<const Shape> operands) {
  return result_shapes(Cast(), operands);
}
inline std::vector<Shape> result_shapes(const Either&, std::span<const Shape> operands) {
  return result_shapes(Binary(), operands);
}
inline std::vector<Shape> result_shapes(const CopySign&, std::span<const Shape> operands) {
  return result_shapes(Binary(), operands);
}
inline std::vector<Shape> result_shapes(const FusedMultiplyAdd&, std::span<const Shape> operands) {
  return result_shapes(Select(), operands);
}
inline std::vector<Shape> result_shapes(const DirectedCast&, std::span<const Shape> operands) {
  return result_shapes(Cast(), operands);
}

}  // namespace tensorcheck
