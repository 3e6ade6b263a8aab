#pragma once

#include <optional>
#include <string>

#include "properties/engine/options.h"
#include "properties/programs/dialect.h"

namespace tensorcheck::programs {

/// Draws programs, passes them through `command` and compares. They are written in the `dialect` of
/// LLVM `release`, or else of the newest one that the command reads. Throws InputError when it
/// cannot run or reads none. Programs that pass also run on `backend`.
Result fuzz_optimizer(const DrawnDialect& dialect, const std::string& command,
                      std::optional<int> release, const CampaignOptions& options,
                      const std::string& backend = "reference");

}  // namespace tensorcheck::programs
