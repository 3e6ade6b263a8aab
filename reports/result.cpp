#include "reports/result.h"

#include <algorithm>

namespace tensorcheck {

ExitStatus Result::exit_status() const {
  const auto fails_the_run = [&](const Finding& finding) {
    if (finding.change && finding.change != Change::regressed) return false;
    return strict || !finding.known();
  };
  if (std::ranges::any_of(findings, fails_the_run)) return ExitStatus::finding;
  if (!input_errors.empty()) return ExitStatus::bad_input;
  return counts.passed + counts.failed == 0 ? ExitStatus::nothing_judged : ExitStatus::clean;
}

}  // namespace tensorcheck
