#pragma once

#include <string>

#include "properties/engine/options.h"

namespace tensorcheck::rewrites {

/// Draws programs of `dialect`, passes them through `command`, and compares on the reference and
/// on `backend`. The command "builtin" is every pass of the dialect. Throws InputError when the
/// command cannot run.
Result fuzz_rewrites(const std::string& command, const std::string& dialect,
                     const std::string& backend, const CampaignOptions& options);

}  // namespace tensorcheck::rewrites
