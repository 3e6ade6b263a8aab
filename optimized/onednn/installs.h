#pragma once

#include <optional>
#include <string>

#include "optimized/worker/launch.h"

namespace tensorcheck::onednn {

/// For "onednn:PREFIX" the library there, and for "onednn" the newest in the likely places. Throws
/// InputError with the cause.
std::optional<Launch> launch_for(const std::string& backend);

}  // namespace tensorcheck::onednn
