#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/comparison.h"
#include "reports/counts.h"
#include "reports/error_map.h"
#include "reports/fault_draft.h"
#include "reports/invocation.h"

namespace tensorcheck {

enum class ExitStatus { clean = 0, finding = 1, bad_input = 2, nothing_judged = 3 };

enum class Verdict {
  wrong,
  crash,
  hang,
  memory,   ///< A guard was touched or an input changed.
  error,    ///< The case was accepted, then failed.
  invalid,  ///< An optimizer refused valid IR or wrote invalid IR.
};
constexpr const char* spellings(Verdict) { return "wrong crash hang memory error invalid"; }

/// The first wrong element of a result. Values are text, so that NaN and 64-bit integers survive.
struct Mismatch {
  std::string tensor;
  Index index;
  std::string expected;
  std::string actual;
  std::string bound;  ///< What was allowed, such as "exact" or "[0.99, 1.01]".
  Int wrong = 0;      ///< Wrong elements in the tensor.
  Int elements = 0;
  ErrorMap map;
};

/// All failures with one cause, shown by one shrunk case. Fields that do not apply stay empty.
struct Finding {
  Verdict verdict = Verdict::wrong;
  std::vector<std::string> ops;
  /// The kernel that a backend chose, or the first pass that breaks a program.
  std::string implementation;
  std::string known_fault;  ///< The id of the known fault that it has been shown to be.
  Int count = 1;
  std::string description;  ///< The shrunk case; it may take several lines.
  std::string detail;       ///< What went wrong, beyond `mismatch`.
  std::optional<Mismatch> mismatch;
  /// What the shrunk case still has; known faults are written in these terms.
  std::vector<std::string> features;
  std::string case_file;
  std::string
      excused_case_file;  ///< The first failure that a known fault covered, as it was drawn.
  std::string replay;     ///< A shell command.
  Int output_elements = 0;
  Int reruns = 0;
  Int reproduced = 0;  ///< Reruns that failed again.

  std::string benchdnn;
  bool benchdnn_exact = true;  ///< Otherwise it is the nearest that benchdnn can state.
  std::string standalone_file;
  std::optional<Int> threads;
  std::string isa;
  /// Implementations that pass the shrunk case.
  std::vector<std::string> passing_implementations;

  std::string function;               ///< The function of a given program.
  bool beyond_specification = false;  ///< It needs something that only MLIR, not TOSA, allows.

  std::optional<Change> change;  ///< Set by `diff`.
  /// The failure as it was found, where shrinking has left a smaller tensor.
  std::optional<Mismatch> first_mismatch;
  /// The features of that failure, and its place in the campaign. With them, merging can group the
  /// findings of shards as one run would have.
  std::vector<std::string> first_features;
  std::optional<Int> order;

  std::map<std::string, Int> cpus;  ///< In a merged result: the cases on each processor.
  std::string subject;              ///< In a merged result that has several.
  std::string origin;  ///< The place and the name of the given problem that failed first.
  /// Its known fault names it, and no more: the user's own workload is wrong, whoever knew.
  bool only_labelled = false;
  std::optional<FaultDraft> draft;  ///< Unless it is excused, or no known fault could describe it.

  bool known() const { return !known_fault.empty(); }
  bool excused() const { return known() && !only_labelled; }
  bool flaky() const { return reproduced < reruns; }
};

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

  bool judged_too_little() const;
  bool is_failed_by(const Finding& finding) const;
  /// What the members above say about the run.
  Invocation as_run() const;
  ExitStatus exit_status() const;
};

}  // namespace tensorcheck
