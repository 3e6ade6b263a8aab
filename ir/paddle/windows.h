#pragma once

#include <string>

#include "ir/paddle/operators.h"

// Paddle's padding and pooling rules. Shapes here are NCHW.

namespace tensorcheck::paddle {

/// The attribute `key`, which must be one of the words in `choices`. The first is the default.
std::string choice(mlir::Operation* op, const char* key, const char* choices);

Conv conv_of(mlir::Operation* op, const Shape& input, const Shape& filter);
ValueId lower_pool(mlir::Operation* op, GraphBuilder& builder, ValueId x);

}  // namespace tensorcheck::paddle
