#pragma once

#include <memory>
#include <string>
#include <vector>

#include "optimized/backend.h"

namespace tensorcheck::ggml {

/// ggml's CPU backend, from the best of `files` that this CPU can run. Throws InputError.
std::unique_ptr<Backend> load_backend(const std::vector<std::string>& files);

}  // namespace tensorcheck::ggml
