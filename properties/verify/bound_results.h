#pragma once

#include <vector>

#include "reference/interpreter/interpreter.h"

namespace tensorcheck {

/// What `graph` may give for exactly these inputs. Throws as the interpreter does.
std::vector<BoundInterpreter::Shared> bound_results(const Graph& graph, const Numerics& numerics,
                                                    const std::vector<Tensor>& inputs);

}  // namespace tensorcheck
