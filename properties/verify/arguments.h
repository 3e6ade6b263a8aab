#pragma once

#include <vector>

#include "reference/fast/programs/program_interpreter.h"

namespace tensorcheck {

/// `Kernels::vectorized`, unless the graph is so small that it would gain nothing.
Kernels quickest_kernels(const Graph& graph);

/// The inputs of a program as bounds, and the kernels that are to run on them.
struct Arguments {
  Arguments(const std::vector<Tensor>& inputs, Kernels to_run);

  /// An interpreter at the start of `graph`, which must outlive it.
  ProgramInterpreter start(const Graph& graph, const Numerics& numerics,
                           ProgramInterpreter::Adjustment adjust = {}) const;

  std::vector<ProgramInterpreter::Shared> values;
  Kernels kernels;
};

}  // namespace tensorcheck
