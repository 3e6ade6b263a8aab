#pragma once

#include <ostream>

#include "ir/module.h"
#include "reference/graph/executor.h"
#include "reference/graph/graph.h"

namespace tensorcheck {

/// Whether `module` has an operator of Paddle's dialects.
bool is_paddle(const Module& module);
bool is_paddle(mlir::Operation* root);

/// Does what Paddle's infrtexec does: names each function on `out`, and runs those without
/// arguments. All tensor arithmetic goes through `executor`. Throws InputError with the place; an
/// unknown operator is reported before anything runs.
void run_paddle(const Module& module, Executor& executor, std::ostream& out);

/// `function` as a graph. Its results are the tensors and numbers that it prints, in order, and
/// then those that it returns. Throws as `Function::import` does.
Graph trace_paddle(mlir::Operation* function, const std::vector<Shape>& arguments);

}  // namespace tensorcheck
