#pragma once

#include <string>

#include "properties/engine/options.h"

namespace tensorcheck {

/// The shell command that runs `verify` on `file`. `flags` start with a blank.
std::string verify_command(const std::filesystem::path& file, const std::string& flags);

/// The flags with which it comes to this verdict as a run with `options` has.
std::string judging_flags(Verdict verdict, const CampaignOptions& options);

}  // namespace tensorcheck
