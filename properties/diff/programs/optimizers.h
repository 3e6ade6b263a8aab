#pragma once

#include <string>

#include "properties/diff/shifts.h"
#include "properties/engine/ledger.h"
#include "properties/programs/command.h"

namespace tensorcheck::diff {

/// An optimizer's faults are seldom flaky, and each rerun of one costs two starts of it.
inline constexpr Int optimizer_failures_to_confirm = 6;

/// A result that names the two optimizers, and has no case yet.
Result result_for(const Pair<std::string>& commands, const CampaignOptions& options);

/// How a program counts on which the sides fail as they please.
Standing unsteady();

Handling handling_of(const Standing& standing, const std::string& treatment);

}  // namespace tensorcheck::diff
