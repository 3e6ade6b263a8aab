// Stands in for cli/programs/ in a build that only tests kernels.

#include <CLI/CLI.hpp>

#include "cli/optimizer_flags.h"

namespace tensorcheck {
namespace {

[[noreturn]] void refuse() {
  throw InputError(
      "this tensorcheck was built without MLIR, so it only tests kernels; configure with "
      "-DTENSORCHECK_MLIR=ON to work on programs");
}

Action declare_refusal(CLI::App& command) {
  command.allow_extras();
  return []() -> ExitStatus { refuse(); };
}

}  // namespace

Action declare_opt(CLI::App& command) { return declare_refusal(command); }
Action declare_run(CLI::App& command) { return declare_refusal(command); }
Action declare_verify(CLI::App& command) { return declare_refusal(command); }

Result fuzz_programs(const OptimizerFlags&, const std::optional<std::string>&,
                     const CampaignOptions&) {
  refuse();
}

Result diff_programs(const std::string&, const std::string&, const std::vector<std::string>&,
                     const CampaignOptions&) {
  refuse();
}

}  // namespace tensorcheck
