#include "reports/result.h"

#include <algorithm>
#include <limits>

#include "reports/wording.h"

namespace tensorcheck {

bool Result::is_failed_by(const Finding& finding) const {
  // That its fault is known does not excuse a regression: the base does not have it.
  if (finding.change) return finding.change == Change::regressed;
  return strict || !finding.excused();
}

bool Result::judged_too_little() const {
  // A typed share and an equal quotient differ by up to three roundings.
  constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
  const auto judged = static_cast<double>(counts.passed + counts.failed);
  return judged == 0 ||
         judged / static_cast<double>(counts.total()) < required_share * (1 - rounding);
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
  return judged_too_little() ? ExitStatus::nothing_judged : ExitStatus::clean;
}

}  // namespace tensorcheck
