#pragma once

#include <optional>

#include "ir/attributes.h"
#include "reference/tensor/names.h"

namespace tensorcheck {

/// The attribute that holds a TOSA constant's elements: `value` until LLVM 20, then `values`.
enum class ConstantKey { value, values };
constexpr const char* spellings(ConstantKey) { return "value values"; }

/// The key that goes with the syntax under `root`, if any operator there shows its release.
std::optional<ConstantKey> find_constant_key(mlir::Operation* root);

}  // namespace tensorcheck
