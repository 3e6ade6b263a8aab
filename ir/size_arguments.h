#pragma once

#include <vector>

#include "ir/attributes.h"

namespace tensorcheck {

/// The positions of the integer arguments of `function` that some shape, offset, index or trip
/// count rests on.
std::vector<Int> size_arguments(mlir::Operation* function);

/// The sizes that the types and integer constants within `function` state, in order.
std::vector<Int> stated_sizes(mlir::Operation* function);

}  // namespace tensorcheck
