#pragma once

#include "optimized/subject.h"
#include "properties/diff/sides.h"

namespace tensorcheck::diff {

/// What cases are drawn for: the values and instruction sets that both backends take, and the types
/// and threads that either does, so that a lost type shows; of listed scopes, those of
/// either. Each is still judged by its own contract.
BackendInfo common_ground(const Pair<BackendInfo>& backends);

}  // namespace tensorcheck::diff
