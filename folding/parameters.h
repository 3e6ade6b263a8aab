#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/attributes.h"
#include "reference/tensor/tensor.h"

// The parameters of TOSA operators, wherever a release keeps them. Each function gives nothing
// when the parameter is an operand that is not a constant.

namespace tensorcheck {

/// Holds every value of every element type.
using Number = long double;
Number number_at(const Tensor& tensor, Int i);

/// A list of integers that is the operand `operand` if there is one, or else an attribute.
struct ListParameter {
  std::string_view attribute;
  unsigned operand = ~0U;
};

namespace parameter {
inline constexpr ListParameter perms{"perms", 1};
inline constexpr ListParameter start{"start", 1};
inline constexpr ListParameter size{"size", 2};
inline constexpr ListParameter multiples{"multiples", 1};
inline constexpr ListParameter padding{"padding", 1};
inline constexpr ListParameter scale{"scale", 1};
inline constexpr ListParameter offset{"offset", 2};
inline constexpr ListParameter border{"border", 3};
inline constexpr ListParameter multiplier{"multiplier", 1};
inline constexpr ListParameter shift{"shift", 2};
inline constexpr ListParameter kernel{"kernel"};
inline constexpr ListParameter stride{"stride"};
inline constexpr ListParameter pad{"pad"};
}  // namespace parameter

/// Nothing, too, unless the list has `length` entries that each fit 32 bits: sums and products of
/// a few of them then cannot overflow.
std::optional<std::vector<Int>> list_of(mlir::Operation* op, ListParameter parameter, Int length);

/// As `list_of`, and nothing unless the list is a permutation.
std::optional<std::vector<Int>> permutation_of(mlir::Operation* transpose, Int rank);

/// The operand `operand`, or else the attribute or field of `quantization_info` `name`, or else 0.
std::optional<Number> zero_point_of(mlir::Operation* op, std::string_view name, unsigned operand);

std::optional<Int> shift_of(mlir::Operation* mul);
std::optional<Number> pad_value_of(mlir::Operation* pad);
bool ignores_nan(mlir::Operation* op);

struct ClampRange {
  Number low;
  Number high;
  std::string_view low_attribute;
  std::string_view high_attribute;
};
/// Nothing unless low <= high and the range meets that of the element type.
std::optional<ClampRange> range_of(mlir::Operation* clamp);

}  // namespace tensorcheck
