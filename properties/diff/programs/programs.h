#pragma once

// `diff` for two optimizers, each a command as `fuzz --optimizer` takes it. Both throw InputError
// when one cannot run.

#include <string>
#include <vector>

#include "properties/diff/sides.h"
#include "properties/engine/options.h"

namespace tensorcheck::diff {

/// Draws TOSA programs that the older of the two can read, and spells them for each.
Result diff_drawn_programs(const Pair<std::string>& commands, const CampaignOptions& options);

/// Each function of `files` is one case.
Result diff_given_programs(const Pair<std::string>& commands, const std::vector<std::string>& files,
                           const CampaignOptions& options);

}  // namespace tensorcheck::diff
