#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/comparison.h"
#include "reports/counts.h"
#include "reports/finding.h"
#include "reports/invocation.h"

namespace tensorcheck {

enum class ExitStatus { clean = 0, finding = 1, bad_input = 2, nothing_judged = 3 };

/// What was tried for one operator.
struct Coverage {
  Counts counts;
  std::map<std::string, Int> implementations;  ///< How often each was judged.
  std::optional<Int> changed;                  ///< Programs that the optimizer changed.
};

/// The outcome of `fuzz`, `check`, `verify` or `diff`. Every report is rendered from this.
struct Result {
  std::string command;
  std::string subject;  ///< The backend or optimizer under test.
  std::string version;
  std::string cpu_isa;
  std::uint64_t seed = 0;
  double seconds = 0;
  bool strict = false;
  Counts counts;
  std::vector<Finding> findings;
  std::map<std::string, Coverage> coverage;
  /// Why cases were unsupported or undetermined, and how many for each reason.
  std::map<std::string, Int> not_judged;
  /// Known faults whose saved case no longer fails.
  std::vector<std::string> stale_faults;
  /// Malformed cases, each as "file:line:column: cause".
  std::vector<std::string> input_errors;
  std::vector<std::string> notes;
  /// Set by `diff`. The members above then speak of the head.
  std::optional<Comparison> comparison;
  /// `publish` fills this in for a result that is not merged.
  std::vector<Invocation> runs;
  double required_share = 0;  ///< Of the cases, at least this many must have been judged.
  /// A checkpoint of this run lies in its directory, and needs the reports beside it. Not stored.
  bool has_checkpoint = false;

  bool judged_too_little() const;
  bool is_failed_by(const Finding& finding) const;
  /// What the members above say about the run.
  Invocation as_run() const;
  ExitStatus exit_status() const;
};

}  // namespace tensorcheck
