#include "properties/verify/replay_command.h"

#include <fmt/core.h>

#include "properties/verify/compare.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {

std::string verify_command(const std::filesystem::path& file, const std::string& flags) {
  return shell_quote(invoked_program()) + " verify " + shell_quote(as_operand(file)) + flags;
}

std::string judging_flags(Verdict verdict, const CampaignOptions& options) {
  std::string flags;
  for (const ValueFamily family : options.values) flags += " --values " + name(family);
  if (options.assume_finite) flags += " --assume-finite";
  flags += narrowing_flag(options.narrows_to);
  if (options.proof_limit) flags += fmt::format(" --proof-limit {}", *options.proof_limit);
  if (verdict == Verdict::hang) flags += fmt::format(" --timeout {:g}s", options.timeout.count());
  return flags;
}

}  // namespace tensorcheck
