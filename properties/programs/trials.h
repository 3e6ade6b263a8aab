#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "properties/programs/command.h"
#include "properties/programs/program.h"
#include "properties/verify/compare.h"

namespace tensorcheck::programs {

class BackendCheck;

/// A program, and the seed of the inputs on which it is compared.
struct ProgramCase {
  Program program;
  std::uint64_t seed = 0;
};

/// What an optimizer made of one program.
struct Trial {
  FunctionOutcome outcome;
  std::vector<std::string> ops;  ///< As the dialect spells them.
  bool changed = false;
  /// Those of `ops` that it changed, or whose operands it did.
  std::set<std::string> changed_ops;
  /// It kept the optimizer from giving any program back, so it spoils a batch.
  bool stopped = false;
  /// For one that stopped it: whether the specification defines its results.
  bool defined = true;
  std::string output;          ///< What the optimizer wrote, if it was given this program alone.
  std::string wrong_function;  ///< If the program was rewritten wrongly: what it became, as @f.
  RuleCounts fired;            ///< By `builtin`, on the whole batch if the program is its first.

  bool failed() const { return outcome.status == Status::failed; }
  Verdict verdict() const { return outcome.finding.verdict; }
  /// The backend that has failed on a rewrite that is right, or "".
  const std::string& backend() const { return outcome.finding.implementation; }
};

struct Effort {
  Int inputs = 0;
  /// Waits for the whole time limit, and shrinks a counterexample. Otherwise a call counts as a
  /// hang once it takes far longer than the earlier ones did.
  bool thorough = false;
};

/// A module that the optimizer fails on, twice, though it passes both halves.
struct JointFailure {
  Verdict verdict = Verdict::crash;
  std::string detail;
  std::string text;
};

/// Runs `optimizer` and parses what it wrote into `after`, unless it fails. Output that does not
/// parse or holds no function is a failure too.
OptimizerRun run_and_parse(const Optimizer& optimizer, const Source& source,
                           std::optional<Module>& after);

/// Passes programs through an optimizer, many in one call, and compares. Any number of threads may
/// use it at once.
class TrialRunner {
 public:
  /// Told the position of a program and its trial, in order. Returns whether to go on.
  using Report = std::function<bool(Int, Trial)>;

  /// Both forms of a program that passes also run on `backend`, unless that is the reference.
  TrialRunner(std::string command, const CampaignOptions& options, const Probe& probe,
              const std::string& backend = "reference");

  /// Splits a batch on which the optimizer fails until the programs to blame stand alone.
  std::vector<JointFailure> run(std::span<const ProgramCase> cases, const Effort& effort,
                                const Report& report) const;
  Trial run_alone(const ProgramCase& one, const Effort& effort) const;

  /// The same set-up for another command, without a backend.
  TrialRunner with_command(std::string command) const;
  const std::string& command() const { return command_; }
  const std::string& backend() const { return backend_; }
  const CampaignOptions& options() const { return *options_; }
  Optimizer optimizer(Seconds limit) const;
  CompareOptions compare_options(const ProgramCase& test, const Effort& effort) const;

 private:
  class Batch;

  Seconds time_limit(Int steps, const Effort& effort) const;
  /// How many steps the programs of one call can have, well within the time limit.
  Int capacity() const;

  std::string command_;
  const CampaignOptions* options_;
  Probe probe_;
  std::string backend_;
  std::shared_ptr<BackendCheck> backend_check_;
  mutable std::atomic<double> seconds_per_step_ = 0.0025;
};

}  // namespace tensorcheck::programs
