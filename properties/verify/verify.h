#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "properties/engine/options.h"
#include "properties/verify/compare.h"

namespace tensorcheck {

/// What became of one function, or of a piece of a file that could not be read.
struct VerifiedFunction {
  FunctionOutcome outcome;
  std::string place;
  std::string function_text;
  /// For a finding: the programs to save.
  std::string before;
  std::string after;
  std::optional<bool> changed;  ///< Nothing unless there is a rewritten form.
};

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
  /// If set, it is told of each case in turn. Those that failed come in the order of the findings.
  std::function<void(const VerifiedFunction&)> observe;
};

/// Each function is one case. A finding's programs and inputs are saved in the destination's
/// directory. Throws InputError when a file cannot be read or the optimizer cannot be run.
Result verify(const VerifyOptions& options);

}  // namespace tensorcheck
