#pragma once

#include <string>
#include <vector>

#include "properties/diff/speed.h"
#include "properties/kernels/generator.h"

namespace tensorcheck::diff {

/// Runs the same cases on two backends, and says what has changed. The cases are those of `files`,
/// as `check` reads them, or drawn if there are none. Throws InputError.
Result diff_kernels(const Pair<Launch>& launches, const std::vector<std::string>& files,
                    const CampaignOptions& options, const Pins& pins, const SpeedOptions& speed);

}  // namespace tensorcheck::diff
