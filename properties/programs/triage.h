#pragma once

#include <map>
#include <optional>

#include "properties/programs/batches.h"
#include "properties/programs/reducer.h"

namespace tensorcheck::programs {

/// Decides which finding a failed program belongs to, and opens one for each new cause. One thread
/// at a time may use it, but any may ask its `causes`.
class ProgramTriage {
 public:
  /// For `diff`: what a failure must satisfy beyond failing, to count as this `change`.
  struct Constraint {
    Change change;
    Seconds shrink_time;
    Reducer::Condition keeps;     ///< Asked of each simpler program that fails.
    Reducer::Condition confirms;  ///< Asked of a program before it becomes a finding.
    std::function<void(const ProgramCase&, Finding&)> amend;
  };

  ProgramTriage(const TrialRunner& runner, Ledger& ledger,
                std::optional<Constraint> constraint = std::nullopt);

  /// Runs the saved cases of the optimizer's known faults. One that does not fail excuses nothing.
  /// Returns the stale ones: those among them with whose pass the command starts.
  std::vector<std::string> replay_known_faults(const Identity& identity);

  /// Counts a failure towards its finding. Returns what the program is to be counted as, which is
  /// no failure if the optimizer was only slow, or cannot read it, or if the constraint does not
  /// confirm it.
  Standing record(const ProgramCase& failed, const Trial& trial);
  void record(const JointFailure& failure);

  /// Whether this failure resembles a finding that it has already.
  bool has_group(const ProgramCase& failed, const Trial& trial) const;

  const Causes& causes() const { return causes_; }
  /// Throws InputError if there is no such finding.
  void learn(const Causes::Pattern& pattern);

 private:
  std::optional<Change> change() const;
  Cause cause(Verdict verdict, Features features, std::string fault = "") const;
  /// The finding of its known fault, or without one, a finding whose features it has.
  std::optional<Int> group_of(const FailedProgram& witness, bool is_shrunk = false);
  /// Shrinks a failure that belongs to no group yet, and gives the group. `witness` is left as the
  /// last trial, which has passed if there is none.
  std::optional<Int> investigate(FailedProgram& witness);
  Int report(const FailedProgram& witness, const Effort& effort, bool reproduced);

  const TrialRunner& runner_;
  Ledger& ledger_;
  std::optional<Constraint> constraint_;
  Identity identity_;
  Causes causes_;
  Reducer reducer_;
  /// By id: how the saved case failed. A run that is not strict shows that, and shrinks nothing.
  std::map<std::string, Finding> saved_findings_;
};

}  // namespace tensorcheck::programs
