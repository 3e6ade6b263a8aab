#pragma once

#include <ostream>

#include "ir/module.h"
#include "reference/vocabulary/executor.h"

namespace tensorcheck {

/// Whether `module` has an operator of Paddle's dialects.
bool is_paddle(const Module& module);

/// Does what Paddle's infrtexec does: names each function on `out`, and runs those without
/// arguments. All tensor arithmetic goes through `executor`. Throws InputError with the place; an
/// unknown operator is reported before anything runs.
void run_paddle(const Module& module, Executor& executor, std::ostream& out);

}  // namespace tensorcheck
