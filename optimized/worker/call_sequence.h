#pragma once

#include <vector>

#include "optimized/worker/channel.h"
#include "optimized/worker/guarded_call.h"

namespace tensorcheck {

/// Makes the calls of `request`, and reports each. Returns false when the process can no longer be
/// trusted.
///
/// A kernel that prepares its weights does so once, and only its other inputs then take the other
/// values of a call. Other weights count in the first call alone, which gets a preparation of its
/// own for them beforehand.
bool make_calls(const Kernel& kernel, const Request& request, const std::vector<Input>& inputs,
                Channel& channel, GuardedMemory& memory);

}  // namespace tensorcheck
