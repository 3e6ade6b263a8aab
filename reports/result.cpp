#include "reports/result.h"

#include <algorithm>

#include "reports/wording.h"

namespace tensorcheck {

bool Result::is_failed_by(const Finding& finding) const {
  // That its fault is known does not excuse a regression: the base does not have it.
  if (finding.change) return finding.change == Change::regressed;
  return strict || !finding.known();
}

Invocation Result::as_run() const {
  Invocation run{.command = command,
                 .subject = with_version(subject, version),
                 .seed = seed,
                 .cpu_isa = cpu_isa,
                 .seconds = seconds,
                 .counts = counts};
  if (comparison)
    run.settings["--base"] = with_version(comparison->base.subject, comparison->base.version);
  return run;
}

ExitStatus Result::exit_status() const {
  if (std::ranges::any_of(findings, [&](const Finding& one) { return is_failed_by(one); }))
    return ExitStatus::finding;
  if (!input_errors.empty()) return ExitStatus::bad_input;
  return counts.passed + counts.failed == 0 ? ExitStatus::nothing_judged : ExitStatus::clean;
}

}  // namespace tensorcheck
