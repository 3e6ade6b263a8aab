#pragma once

#include <vector>

#include "properties/verify/changes.h"

namespace tensorcheck {

/// Whether a rewrite may merge a constant operand of `node` with that of its neighbour.
bool is_linear(const Node& node);

/// Whether the constant of `node`, in the source, may have gone into a merged one. Merging them has
/// rounded at about the size of its result, even for an input on which the node itself is exact.
bool may_be_merged(const ComparedGraph& source, const Node& node);

/// The constants of `rewritten` that may be two of the source's merged and rounded, as 0.3 in
/// (x + 0.1) + 0.2 -> x + 0.3. Reassociation is legal, and that rounding is part of it.
std::vector<bool> merged_constants(const Graph& source, const Graph& rewritten);

}  // namespace tensorcheck
