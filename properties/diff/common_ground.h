#pragma once

#include "optimized/contract.h"
#include "properties/diff/sides.h"

namespace tensorcheck::diff {

/// What cases are drawn for: the values and instruction sets that both backends take, and the types
/// and threads that either does, so that a lost type shows; where plugins declare kernels, those of
/// either. Each is still judged by its own contract.
BackendInfo common_ground(const Pair<BackendInfo>& backends);

}  // namespace tensorcheck::diff
