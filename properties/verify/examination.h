#pragma once

#include "properties/verify/hearing.h"

namespace tensorcheck {

/// Searches for an input that tells a graph from its rewritten form, and adds to `record` if there
/// is none. It is one of `instances`, which share the budget. Throws LimitError and Unsupported, as
/// the interpreter does.
std::optional<Counterexample> examine(const Changes& changes, const CompareOptions& options,
                                      Int instances, Record& record);

}  // namespace tensorcheck
