#pragma once

#include <vector>

#include "optimized/worker/channel.h"
#include "optimized/worker/guarded_call.h"
#include "optimized/worker/result_file.h"

namespace tensorcheck {

/// What a worker has for all its calls.
struct Facilities {
  Channel& channel;
  GuardedMemory& memory;
  ResultMapping& result_file;
};

/// Makes the calls of `request`, and reports each. Returns false when the process can no longer be
/// trusted.
///
/// A kernel that prepares its weights does so once, and only its other inputs then take the other
/// values of a call. Other weights count in the first call alone, which gets a preparation of its
/// own for them beforehand.
bool make_calls(const Kernel& kernel, const Request& request, const std::vector<Input>& inputs,
                const Facilities& facilities);

}  // namespace tensorcheck
