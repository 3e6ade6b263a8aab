#pragma once

#include "properties/verify/judge.h"

namespace tensorcheck {

/// Whether only the rewritten program is unpredictable in some element of an output.
bool is_newly_unpredictable(const Judgement& judgement);

/// A rewrite may compose and reorder the terms of affine maps, which then overflow elsewhere. That
/// is allowed if the wrapped results are right.
void let_affine_maps_wrap(Graph& rewritten);

/// Whether `graph` has no undefined behaviour on one of a few inputs.
bool is_ever_defined(const Graph& graph, std::uint64_t seed);

/// How the rewritten program is undefined on `arguments`, which gave `judgement`, where the source
/// is not. An integer may overflow as long as the wrapped results are right.
std::optional<Difference> newly_undefined(const Changes& changes, const Numerics& numerics,
                                          const Arguments& arguments, const Judgement& judgement);

}  // namespace tensorcheck
