#include <algorithm>

#include "cli/campaign_options.h"
#include "cli/optimizer_flags.h"
#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/programs/campaign.h"
#include "properties/programs/program.h"
#include "properties/rewrites/campaign.h"
#include "properties/rewrites/patterns.h"
#include "reports/wording.h"

namespace tensorcheck {

Result fuzz_programs(const OptimizerFlags& flags, const std::optional<std::string>& backend,
                     const CampaignOptions& options) {
  if (std::ranges::count(rewrites::dialects_with_patterns(), flags.dialect) > 0) {
    if (!flags.syntax.empty()) throw InputError("--syntax applies to TOSA programs only");
    const std::string chosen = backend.value_or("onednn");
    const BackendInfo info = Checker(find_backend(chosen), options.timeout).info();
    CampaignOptions on_backend = options;
    on_backend.checkpoints->conditions["the backend"] = with_version(info.name, info.version);
    return rewrites::fuzz_rewrites(*flags.command, flags.dialect, chosen, on_backend);
  }
  const programs::DrawnDialect& dialect = programs::drawn_dialect(flags.dialect);
  if (backend) throw InputError("--optimizer excludes --backend for " + std::string(dialect.title));
  std::optional<int> release;
  if (!flags.syntax.empty())
    release =
        integer_flag("--syntax", flags.syntax, programs::oldest_release, programs::newest_release);
  return programs::fuzz_optimizer(dialect, *flags.command, release, options);
}

}  // namespace tensorcheck
