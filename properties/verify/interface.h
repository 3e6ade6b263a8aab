#pragma once

// What a rewrite must leave as it is: the types of a function's arguments and outputs.

#include <optional>
#include <string>

#include "properties/verify/changes.h"

namespace tensorcheck {

/// Whether an argument or a result of type `before` may have the type `after` once rewritten: the
/// same bits with another signedness, or the type that the rewrite is meant to narrow to.
bool may_stand_for(DType before, DType after, std::optional<DType> narrows_to);

/// Whether an argument or a result is quantized in both graphs, but differently.
bool changes_quantized_type(const Graph& source, const Graph& rewritten);

/// Casts the arguments and results of `rewritten` from and to the source's types, where they
/// `may_stand_for` those.
void adopt_types(Graph& rewritten, const Graph& source, std::optional<DType> narrows_to);

/// How the outputs' types differ, or "". No input can be judged unless they are the same.
std::string type_difference(const Changes& changes);

/// Why the state that the source leaves cannot be compared, or "".
std::string lost_variable(const Graph& source, const Graph& rewritten);

}  // namespace tensorcheck
