#pragma once

#include <optional>

#include "ir/attributes.h"
#include "reference/tensor/names.h"

namespace tensorcheck {

/// Throws InputError for an unknown operator under `root`, and for a TOSA operator with a number
/// of operands, results or regions that no release allows. Rules rely on these numbers.
void check_signatures(mlir::Operation* root, bool allow_unregistered);

/// Whether `op` is known to do nothing but compute its results.
bool is_pure(mlir::Operation* op);

/// The attribute that holds a constant's elements: `value` until LLVM 20, then `values`.
enum class ConstantKey { value, values };
constexpr const char* spellings(ConstantKey) { return "value values"; }

/// The key that goes with the syntax under `root`, if any operator there shows its release.
std::optional<ConstantKey> find_constant_key(mlir::Operation* root);

}  // namespace tensorcheck
