#pragma once

#include <functional>
#include <string>

#include "ir/module.h"

namespace tensorcheck {

/// Takes the operations whose name is `chosen` out of a function that nothing calls, with those
/// that hold one in a region. Their results become arguments, and what was computed for them
/// becomes results, so all else still shows. Returns false unless it is a `func.func` of one block.
bool cut_operations(Module& module, const std::string& function,
                    const std::function<bool(const std::string&)>& chosen);

}  // namespace tensorcheck
