#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "properties/workers/guarded_memory.h"

namespace tensorcheck {

struct CallResult {
  std::vector<Tensor> outputs;  ///< Of the arguments that are written, in order.
  std::string damage;           ///< What was changed that should not have been, or "".
  std::vector<std::chrono::duration<double>> times;
};

/// Runs `kernel` on guarded buffers with poisoned outputs. `inputs` follows `problem.arguments()`.
/// Then it times `timed_calls` further calls, after which the outputs mean nothing.
CallResult call_guarded(const Kernel& kernel, const Problem& problem,
                        const std::vector<Tensor>& inputs, GuardedMemory& memory, Int timed_calls);

}  // namespace tensorcheck
