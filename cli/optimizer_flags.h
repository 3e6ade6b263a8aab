#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "properties/engine/options.h"

namespace tensorcheck {

/// The flags with which `fuzz` draws programs, as they were typed.
struct OptimizerFlags {
  std::optional<std::string> command;
  std::string syntax;
  std::string dialect = "tosa";
};

/// `backend` is what --backend named, if it was given.
Result fuzz_programs(const OptimizerFlags& flags, const std::optional<std::string>& backend,
                     const CampaignOptions& options);

/// `diff` for two optimizers, on the programs in `files` or on drawn ones.
Result diff_programs(const std::string& base, const std::string& head,
                     const std::vector<std::string>& files, const CampaignOptions& options);

}  // namespace tensorcheck
