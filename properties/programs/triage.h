#pragma once

#include <map>
#include <optional>
#include <set>

#include "properties/programs/batches.h"
#include "properties/programs/causes.h"

namespace tensorcheck::programs {

/// Turns failed programs into findings: groups them by cause, and shrinks and saves one of each
/// group. One thread at a time may use it, but any may ask its `causes`.
class ProgramTriage {
 public:
  /// What a failure must satisfy beyond failing.
  struct Constraint {
    using Condition = std::function<bool(const ProgramCase&, const Effort&)>;
    Condition keeps;     ///< Asked of each simpler program that fails.
    Condition confirms;  ///< Asked of a program before it becomes a finding.
    std::function<void(const ProgramCase&, Finding&)> amend;
  };

  ProgramTriage(const TrialRunner& runner, const CampaignOptions& options, Result& result,
                std::optional<Constraint> constraint = std::nullopt);

  /// Runs the saved cases of the optimizer's known faults. One that does not fail excuses nothing,
  /// and is stale if the command starts with its pass.
  void replay_known_faults(const Identity& identity);

  /// Counts a failure towards its finding. Returns what the program is to be counted as, which is
  /// no failure if the optimizer was only slow, or cannot read it, or if the constraint does not
  /// confirm it.
  FunctionOutcome record(const ProgramCase& failed, const Trial& trial);
  /// The same for one site of a program, which has counted towards the findings in `counted`.
  FunctionOutcome record(const ProgramCase& failed, const Trial& trial, std::set<Int>& counted);
  void record(const JointFailure& failure);

  /// Whether this failure resembles a finding that it has already.
  bool has_group(const ProgramCase& failed, const Trial& trial) const;
  /// A refusal is no finding if the tool refuses without its passes too, or if a pass that is there
  /// to refuse programs does.
  std::optional<std::string> reason_to_refuse(const ProgramCase& test, const Trial& trial) const;

  const Causes& causes() const { return causes_; }

  /// What it has learnt beyond the findings, for a checkpoint.
  struct Memory {
    std::vector<Causes::Pattern> patterns;
    std::optional<Int> joint_finding;
  };
  Memory memory() const { return {causes_.patterns(), joint_finding_}; }
  /// Throws InputError if it does not fit the findings.
  void recall(const Memory& memory);

 private:
  using Simpler = std::vector<Program> (*)(const Program&);
  struct Witness {
    ProgramCase test;
    Trial trial;
    std::string fault;  ///< The id of the known fault that it has been shown to be.
  };

  /// Takes the fault in if its saved case still fails, and returns whether it does.
  bool replay(const KnownFault& fault);
  std::vector<KnownFault> suspects(const Program& program, const Trial& trial) const;
  /// `witness` with its known fault, if it has one. If a control fails as well, then that takes its
  /// place, since it shows the failure apart from the fault that it resembled.
  Witness attributed(Witness witness) const;
  /// The finding of its known fault, or without one, a finding whose features it has.
  std::optional<Int> group_of(const Witness& witness);
  /// Whether `variant` may stop the optimizer, though the program of `witness` does not.
  bool spoils_batch(const Witness& witness, const Program& variant) const;
  bool is_alike(const Witness& witness, const ProgramCase& variant, const Trial& trial) const;
  std::vector<ProgramCase> variants_of(const Witness& witness, Simpler simpler,
                                       const std::set<std::string>& seen) const;
  /// The first variant that fails as `witness` does. Adds those that it tries to `seen`.
  std::optional<Witness> first_alike(const Witness& witness, std::span<const ProgramCase> variants,
                                     Clock::time_point deadline, std::set<std::string>& seen) const;
  Witness shrunk(Witness witness, Simpler simpler, Clock::time_point deadline) const;
  std::string first_breaking_pass(const Witness& witness, const Effort& effort) const;
  /// Shrinks a failure that belongs to no group yet, and gives the group. `witness` is left as the
  /// last trial, which has passed if there is none.
  std::optional<Int> investigate(Witness& witness);
  Int report(const Witness& witness, const Effort& effort, bool reproduced);
  /// What `verify` needs to find the same failure.
  std::string replay_flags(Verdict verdict, std::uint64_t seed, const Effort& effort) const;

  const TrialRunner* runner_;
  const CampaignOptions* options_;
  Result* result_;
  std::optional<Constraint> constraint_;
  std::vector<Stage> stages_;
  Identity identity_;
  Causes causes_;
  /// By id: how the saved case failed. A run that is not strict shows that, and shrinks nothing.
  std::map<std::string, Finding> saved_findings_;
  std::optional<Int> joint_finding_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace tensorcheck::programs
