#pragma once

#include "reference/fast/programs/stored_bounds.h"
#include "reference/interpreter/interpreter.h"

namespace tensorcheck {

void allow(const Slack& slack, StoredBounds& bounds);

/// Gives what a `BoundInterpreter` does, and with `Kernels::vectorized` in less time and memory.
using ProgramInterpreter = Interpreter<StoredBounds, BoundSemantics>;

}  // namespace tensorcheck
