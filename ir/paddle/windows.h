#pragma once

#include <string>

#include "ir/paddle/operators.h"

// Paddle's padding and pooling rules. Shapes here are NCHW.

namespace tensorcheck {

/// The attribute `key`, which must be one of the words in `choices`. The first is the default.
std::string choice(mlir::Operation* op, const char* key, const char* choices);

Conv paddle_conv(mlir::Operation* op, const Shape& input, const Shape& filter);
Emitter::Handle emit_paddle_pool(mlir::Operation* op, Emitter& out, Emitter::Handle x);

}  // namespace tensorcheck
