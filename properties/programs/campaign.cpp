#include "properties/programs/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/programs/composites.h"
#include "properties/programs/triage.h"
#include "support/json.h"

namespace tensorcheck::programs {
namespace {

/// What a checkpoint holds beyond the result.
struct Stored {
  Int changed = 0;
  std::vector<Causes::Pattern> patterns;
};

template <class Io>
void fields(Io& io, Stored& stored) {
  io("changed", stored.changed);
  io("patterns", stored.patterns);
  Int told_by_the_findings = 0;
  io.unless_zero("joint_finding", told_by_the_findings);
}

Int gravity(Status status) {
  constexpr std::array order{Status::passed, Status::undetermined, Status::unsupported,
                             Status::failed};
  return std::ranges::find(order, status) - order.begin();
}

/// Drawn programs on one optimizer.
class ProgramTester : public Tester<CompositeCase> {
 public:
  ProgramTester(const TrialRunner& runner, ProgramTriage& triage, Ledger& ledger)
      : triage_(triage),
        ledger_(ledger),
        batches_(runner, std::bind_front(&Causes::may_stop_optimizer, &triage.causes()), ledger) {}

  Int batch_end(Int position) const override { return end_of_doubling_batch(position, 8, 256); }

  Commits test(std::vector<CompositeCase> cases, Int) override {
    TriedComposites batch = run_composites(batches_, std::move(cases));
    Commits commits;
    for (std::vector<TriedProgram>& tried : batch.pieces) {
      Commit& commit = commits.of_cases.emplace_back();
      if (!tried.empty()) commit = [this, pieces = std::move(tried)](Int) { record(pieces); };
    }
    if (!batch.joint_failures.empty()) {
      add_joint_commit(commits, [this, joint = std::move(batch.joint_failures)] {
        for (const JointFailure& failure : joint) triage_.record(failure);
      });
    }
    return commits;
  }

  Json saved_state() const override {
    return encode(Stored{changed_, triage_.causes().patterns()});
  }

  void restore(const Json& json) override {
    Stored stored;
    decode(json, stored, "/state");
    changed_ = std::clamp<Int>(stored.changed, 0, ledger_.result().counts.total());
    for (const Causes::Pattern& pattern : stored.patterns) triage_.learn(pattern);
  }

  void conclude() override {
    Result& result = ledger_.result();
    result.notes.push_back(fmt::format("the optimizer changed {}% of the programs",
                                       100 * changed_ / std::max<Int>(result.counts.total(), 1)));
  }

 private:
  /// A program counts once, as the worst of its pieces. For an operator, only those that have it
  /// are looked at.
  void record(const std::vector<TriedProgram>& pieces) {
    Standing worst;
    OperatorUses uses;
    bool changed = false;
    bool proved = true;
    for (const auto& [test, trial] : pieces) {
      const Standing standing = trial.failed()
                                    ? triage_.record(test, trial)
                                    : Standing{trial.outcome.status, trial.outcome.reason};
      if (gravity(standing.status) > gravity(worst.status)) worst = standing;
      for (const std::string& op : trial.ops) {
        OperatorUse& use = uses[op];
        use.status =
            std::ranges::max(use.status.value_or(Status::passed), standing.status, {}, gravity);
        use.changed = use.changed.value_or(false) || trial.changed_ops.contains(op);
      }
      changed = changed || trial.changed;
      proved = proved && trial.outcome.proved;
    }
    ledger_.count({worst.status, without_place(worst.reason), proved}, uses);
    changed_ += changed ? 1 : 0;
  }

  ProgramTriage& triage_;
  Ledger& ledger_;
  BatchRunner batches_;
  Int changed_ = 0;
};

}  // namespace

Result fuzz_optimizer(const DrawnDialect& dialect, const std::string& command,
                      std::optional<int> release, const CampaignOptions& options) {
  spare_stack_traces();
  const Optimizer optimizer(command, options.timeout, options.assume_finite);
  const Probe probed = probe(dialect, optimizer, release);
  const ProgramGenerator generator(dialect, options, probed.release);
  const TrialRunner runner(command, options, probed);
  const Identity identity = identity_of(optimizer, options.timeout);
  Ledger ledger(options,
                {.command = "fuzz",
                 .subject = command,
                 .version = identity.version,
                 .notes = {"programs are in " + syntax_name(dialect, probed.release)}},
                program_cause);
  ProgramTriage triage(runner, ledger);
  ledger.result().stale_faults = triage.replay_known_faults(identity);
  ProgramTester tester(runner, triage, ledger);
  return run_campaign(composite_programs(generator, options.seed), tester, ledger);
}

}  // namespace tensorcheck::programs
