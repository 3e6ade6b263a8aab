#pragma once

#include "optimized/scope.h"

namespace tensorcheck::plugin {

/// Takes the ranks, the input types and the optional operands of a scope from its `inputs`, if it
/// has them. Unless it `has_dtypes`, the result gets the first input's type. Throws InputError with
/// the column of a mistake in those or in its `where`, or of what no sizes satisfy.
void settle_sizes(Scope& scope, bool has_dtypes);

}  // namespace tensorcheck::plugin
