#pragma once

#include <chrono>
#include <string>
#include <variant>
#include <vector>

#include "properties/values/fill.h"
#include "properties/workers/guarded_memory.h"

namespace tensorcheck {

/// The elements, or their recipe.
using Input = std::variant<Tensor, Fill>;

struct CallResult {
  std::string damage;  ///< What was changed that should not have been, or "".
  std::vector<std::chrono::duration<double>> times;
};

/// Runs `kernel` on guarded buffers with poisoned outputs. `inputs` follows `problem.arguments()`,
/// and `outputs` gets those that are written, one after the other. Then it times `timed_calls`
/// further calls, after which the outputs mean nothing.
CallResult call_guarded(const Kernel& kernel, const Problem& problem,
                        const std::vector<Input>& inputs, std::span<std::byte> outputs,
                        GuardedMemory& memory, Int timed_calls);

}  // namespace tensorcheck
