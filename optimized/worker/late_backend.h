#pragma once

#include <functional>
#include <memory>

#include "optimized/backend.h"

namespace tensorcheck {

using BackendLoader = std::function<std::unique_ptr<Backend>()>;

/// `serve`, for code that the user names. It is loaded at the first question: by then the worker
/// ends with its parent, and reports why it cannot start.
int load_and_serve(const BackendLoader& load);

}  // namespace tensorcheck
