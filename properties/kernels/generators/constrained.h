#pragma once

// Sizes for a scope that has `where` or `inputs`.

#include <optional>
#include <vector>

#include "optimized/scope.h"

namespace tensorcheck {

/// A drawn `primitive` that is within the scope's lists, with the nearest sizes that it allows and
/// about the same cost. Nothing if its operator suits none.
std::optional<Primitive> with_allowed_sizes(const Scope& scope, Primitive primitive);

/// For a `primitive` within the scope: those that it allows with no size larger, and one smaller.
std::vector<Primitive> with_smaller_allowed_sizes(const Scope& scope, const Primitive& primitive);

}  // namespace tensorcheck
