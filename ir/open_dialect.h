#pragma once

#include <string_view>

namespace mlir {
class MLIRContext;
}

namespace tensorcheck {

/// Loads func and the prefixes of all `dialects`, and lets the generic form of any other
/// through.
void load_dialects(mlir::MLIRContext& context);

/// Whether `load_dialects` loads a dialect of this name.
bool is_known_dialect(std::string_view name);

}  // namespace tensorcheck
