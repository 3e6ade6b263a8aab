#pragma once

#include <optional>

#include "ir/attributes.h"
#include "reference/tensor/dtype.h"

namespace tensorcheck::stablehlo {

/// What `algorithm` and `precision_config` say about a floating-point product.
struct DotPrecision {
  /// The significant bits that are kept of each operand, if they are fewer than it has.
  std::optional<int> lhs_bits;
  std::optional<int> rhs_bits;
  /// Nothing where the program leaves it to the implementation.
  std::optional<DType> accumulator;
};

/// For a product whose operands and result have the float `type`. Throws InputError for a malformed
/// algorithm, and Unsupported for one that sums in a type that tensorcheck lacks.
DotPrecision dot_precision(mlir::Operation* op, DType type);

}  // namespace tensorcheck::stablehlo
