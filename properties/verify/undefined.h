#pragma once

#include "properties/verify/judge.h"

namespace tensorcheck {

/// Whether only the rewritten program is unpredictable in some element of an output.
bool is_newly_unpredictable(const Judgement& judgement);

/// Whether `graph` has no undefined behaviour on one of a few inputs.
bool is_ever_defined(const Graph& graph, std::uint64_t seed);

/// How the rewritten program is undefined on `arguments`, which gave `judgement`, where the source
/// is not. An integer may overflow as long as the wrapped results are right.
std::optional<Difference> newly_undefined(const Changes& changes, const Numerics& numerics,
                                          const Arguments& arguments, const Judgement& judgement);

}  // namespace tensorcheck
