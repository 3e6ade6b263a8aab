#pragma once

#include "reference/fast/programs/stored_bounds.h"
#include "reference/interpreter/interpreter.h"

namespace tensorcheck {

void allow(const Slack& slack, StoredBounds& bounds);
bool has_single_values(const StoredBounds& bounds);
void settle(Determinacy determinacy, StoredBounds& bounds);
inline Determinacy determinacy_of(const BoundSemantics& semantics) {
  return semantics.numerics.determinacy;
}

/// Gives what a `BoundInterpreter` does, and with `Kernels::vectorized` in less time and memory.
using ProgramInterpreter = Interpreter<StoredBounds, BoundSemantics>;

}  // namespace tensorcheck
