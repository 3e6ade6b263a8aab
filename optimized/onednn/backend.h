#pragma once

#include <memory>

#include "optimized/backend.h"

namespace tensorcheck::onednn {

/// The oneDNN library that this process has loaded.
std::unique_ptr<Backend> make_backend();

}  // namespace tensorcheck::onednn
