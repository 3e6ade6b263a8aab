#pragma once

#include "ir/operation.h"

// Decodes the elements of constants. This header includes MLIR.

namespace tensorcheck {

/// A graph holds such a tensor as s8.
bool has_4_bits(mlir::Type type);

/// Decodes the constants of one function, within the limit on their elements.
class ConstantDecoder {
 public:
  /// `dtype` is that of the constant's declared type. Throws as `to_tensor` does.
  Tensor decode(mlir::Attribute elements, DType dtype);

 private:
  Int elements_ = 0;
};

}  // namespace tensorcheck
