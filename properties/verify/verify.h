#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "properties/engine/options.h"

namespace tensorcheck {

/// What `verify` is told. It takes either `after` or `optimizer`.
struct VerifyOptions {
  std::filesystem::path before;
  std::filesystem::path after;
  std::string optimizer;
  std::string function;      ///< Empty for all.
  std::optional<Int> cases;  ///< Inputs for each function.
  bool split = false;
  bool draw_weights = false;
  CampaignOptions campaign;
};

/// Each function is one case. A finding's programs and inputs are saved in the destination's
/// directory. Throws InputError when a file cannot be read or the optimizer cannot be run.
Result verify(const VerifyOptions& options);

}  // namespace tensorcheck
