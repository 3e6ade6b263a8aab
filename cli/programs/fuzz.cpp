#include "cli/campaign_options.h"
#include "cli/optimizer_flags.h"
#include "properties/programs/campaign.h"
#include "properties/programs/program.h"
#include "properties/rewrites/campaign.h"

namespace tensorcheck {

Result fuzz_programs(const OptimizerFlags& flags, const std::optional<std::string>& backend,
                     const CampaignOptions& options) {
  if (flags.dialect != "tosa") {
    if (!flags.syntax.empty()) throw InputError("--syntax applies to TOSA programs only");
    return rewrites::fuzz_rewrites(*flags.command, flags.dialect, backend.value_or("onednn"),
                                   options);
  }
  if (backend) throw InputError("--optimizer excludes --backend for TOSA");
  std::optional<int> release;
  if (!flags.syntax.empty())
    release =
        integer_flag("--syntax", flags.syntax, programs::oldest_release, programs::newest_release);
  return programs::fuzz_optimizer(*flags.command, release, options);
}

}  // namespace tensorcheck
