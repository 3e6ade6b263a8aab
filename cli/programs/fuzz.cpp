#include "cli/campaign_options.h"
#include "cli/optimizer_flags.h"
#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/programs/campaign.h"
#include "properties/programs/program.h"
#include "reports/wording.h"

namespace tensorcheck {

Result fuzz_programs(const OptimizerFlags& flags, const std::optional<std::string>& backend,
                     const CampaignOptions& options) {
  const programs::DrawnDialect& dialect = programs::drawn_dialect(flags.dialect);
  const std::string title(dialect.title);
  std::optional<int> release;
  if (!flags.syntax.empty()) {
    if (dialect.probe == nullptr) throw InputError("--syntax does not apply to " + title);
    release =
        integer_flag("--syntax", flags.syntax, programs::oldest_release, programs::newest_release);
  }
  if (dialect.patterns.empty()) {
    if (backend) throw InputError("--optimizer excludes --backend for " + title);
    return programs::fuzz_optimizer(dialect, *flags.command, release, options);
  }
  const std::string chosen = backend.value_or("onednn");
  const BackendInfo info = Checker(find_backend(chosen), options.timeout).info();
  CampaignOptions on_backend = options;
  on_backend.checkpoints->conditions["the backend"] = with_version(info.name, info.version);
  return programs::fuzz_optimizer(dialect, *flags.command, release, on_backend, chosen);
}

}  // namespace tensorcheck
