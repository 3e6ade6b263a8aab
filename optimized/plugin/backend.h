#pragma once

#include <tensorcheck/plugin.h>

#include <memory>
#include <string>

#include "optimized/backend.h"

namespace tensorcheck::plugin {

/// Runs the kernels that `plugin` declares. Throws InputError when the declaration is malformed.
std::unique_ptr<Backend> make_backend(const TensorcheckPlugin& plugin);

/// The same for a shared library, which stays loaded. Its code runs, so this is for workers alone.
std::unique_ptr<Backend> load_backend(const std::string& file);

}  // namespace tensorcheck::plugin
