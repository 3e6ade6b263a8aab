#include "properties/programs/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/programs/composites.h"
#include "properties/programs/pattern_tally.h"
#include "properties/programs/triage.h"
#include "support/json.h"

namespace tensorcheck::programs {
namespace {

/// What a checkpoint holds beyond the result.
struct Stored {
  Int changed = 0;
  std::vector<Causes::Pattern> patterns;
  PatternTally tally;
  /// The findings that it has no patterns for. Their operators and features stand for one.
  std::map<std::string, Int> groups;
};

template <class Io>
void fields(Io& io, Stored& stored) {
  io("changed", stored.changed);
  io("patterns", stored.patterns);
  io.unless_zero("tallies", stored.tally.passes);
  io.unless_zero("fired", stored.tally.fired);
  io.unless_zero("groups", stored.groups);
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
  ProgramTester(const DrawnDialect& dialect, const TrialRunner& runner, ProgramTriage& triage,
                Ledger& ledger)
      : dialect_(dialect),
        runner_(runner),
        triage_(triage),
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
    return encode(Stored{changed_, triage_.causes().patterns(), tally_});
  }

  void restore(const Json& json) override {
    Stored stored;
    decode(json, stored, "/state");
    changed_ = std::clamp<Int>(stored.changed, 0, ledger_.result().counts.total());
    for (const Causes::Pattern& pattern : stored.patterns) triage_.learn(pattern);
    tally_ = stored.tally;
    for (const auto& [origin, group] : stored.groups) {
      ledger_.add_cause({origin}, group);
      const Finding& finding = ledger_.finding(group);
      std::set<std::string> features(finding.ops.begin(), finding.ops.end());
      features.insert(finding.features.begin(), finding.features.end());
      if (!finding.known())
        triage_.learn({finding.verdict, {features.begin(), features.end()}, group});
    }
  }

  void conclude() override {
    Result& result = ledger_.result();
    result.notes.push_back(fmt::format("the optimizer changed {}% of the programs",
                                       100 * changed_ / std::max<Int>(result.counts.total(), 1)));
    if (dialect_.patterns.empty()) return;
    const std::string& backend = runner_.backend();
    result.notes.push_back("compared on the reference" +
                           (backend == "reference" ? "" : " and on " + backend));
    for (std::string& note : tally_.notes(dialect_, runner_.optimizer({}).builtin() != nullptr))
      result.notes.push_back(std::move(note));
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
      tally_.count(test.program, trial);
      changed = changed || trial.changed;
      proved = proved && trial.outcome.proved;
    }
    ledger_.count({worst.status, without_place(worst.reason), proved}, uses);
    changed_ += changed ? 1 : 0;
  }

  const DrawnDialect& dialect_;
  const TrialRunner& runner_;
  ProgramTriage& triage_;
  Ledger& ledger_;
  BatchRunner batches_;
  Int changed_ = 0;
  PatternTally tally_;
};

/// `builtin` alone stands for the passes of all patterns.
std::string with_passes(const std::string& command, const DrawnDialect& dialect) {
  if (command != "builtin") return command;
  std::string flags = command;
  std::set<PassKind> seen;
  for (const Pattern& pattern : dialect.patterns) {
    if (seen.insert(pattern.pass).second) flags += " --" + name(pattern.pass);
  }
  return flags;
}

/// With only the patterns that some pass of a built-in optimizer is for, if there are any.
DrawnDialect narrowed(DrawnDialect dialect, const Optimizer& optimizer) {
  const OptimizeOptions* const builtin = optimizer.builtin();
  const auto is_idle = [&](const Pattern& pattern) {
    return builtin != nullptr &&
           std::ranges::count(builtin->passes, pattern.pass, &ConfiguredPass::kind) == 0;
  };
  if (!std::ranges::all_of(dialect.patterns, is_idle)) std::erase_if(dialect.patterns, is_idle);
  return dialect;
}

}  // namespace

Result fuzz_optimizer(const DrawnDialect& dialect, const std::string& command,
                      std::optional<int> release, const CampaignOptions& options,
                      const std::string& backend) {
  spare_stack_traces();
  const Optimizer optimizer(with_passes(command, dialect), options.timeout, options.assume_finite);
  const DrawnDialect drawn = narrowed(dialect, optimizer);
  const Probe probed = probe(dialect, optimizer, release);
  const ProgramGenerator generator(drawn, options, probed.release);
  const TrialRunner runner(optimizer.command(), options, probed, backend);
  Identity identity = identity_of(optimizer, options.timeout);
  if (!dialect.patterns.empty()) identity.command = command;
  Ledger ledger(options,
                {.command = "fuzz", .subject = optimizer.command(), .version = identity.version},
                program_cause);
  if (dialect.probe != nullptr)
    ledger.result().notes.push_back("programs are in " + syntax_name(dialect, probed.release));
  ProgramTriage triage(runner, ledger);
  ledger.result().stale_faults = triage.replay_known_faults(identity);
  ProgramTester tester(drawn, runner, triage, ledger);
  return run_campaign(composite_programs(generator, options.seed), tester, ledger);
}

}  // namespace tensorcheck::programs
