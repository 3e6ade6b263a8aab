#pragma once

#include "ir/operation.h"

// Decodes the elements of constants. This header includes MLIR.

namespace tensorcheck {

/// The width of signless integers that no element type has; else 0.
int narrow_bits_of(mlir::Type type);
/// The 8-bit float type of the elements, which only MLIR's own dialects take.
std::optional<DType> small_float_of(mlir::Type type);
/// A graph holds such a tensor as s8.
bool has_4_bits(mlir::Type type);

/// Throws LimitError for a constant that is too large to be made.
void check_constant_size(const Shape& shape);

/// `dtype` is that of the constant's declared type. Throws as `to_tensor` does.
Tensor decode_constant(mlir::Attribute elements, DType dtype);

}  // namespace tensorcheck
