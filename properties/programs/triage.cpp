#include "properties/programs/triage.h"

#include <algorithm>
#include <utility>

#include "properties/programs/blame.h"
#include "properties/programs/case_files.h"
#include "properties/programs/controls.h"
#include "properties/programs/replayed_fault.h"
#include "properties/programs/shrinker.h"
#include "properties/verify/fault_evidence.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tensorcheck::programs {

ProgramTriage::ProgramTriage(const TrialRunner& runner, Ledger& ledger,
                             std::optional<Constraint> constraint)
    : runner_(runner),
      ledger_(ledger),
      constraint_(std::move(constraint)),
      reducer_(runner, causes_, constraint_ ? constraint_->keeps : nullptr) {}

std::vector<std::string> ProgramTriage::replay_known_faults(const Identity& identity) {
  identity_ = identity;
  const std::vector<Stage> stages = stages_of(runner_.command());
  const auto& sources = ledger_.options().known_faults;
  std::vector<KnownFault> known = KnownFaults(sources, identity.subject, identity.version).all();
  if (!identity.command.empty()) {
    const KnownFaults by_command(sources, identity.command, "");
    std::ranges::copy_if(by_command.all(), std::back_inserter(known), [&](const KnownFault& fault) {
      return !matches(fault.subject, identity.subject) && !holds("source=*", fault.features);
    });
  }
  std::vector<std::string> stale;
  for (const KnownFault& fault : known) {
    // An earlier pass may rewrite the saved case before the faulty one sees it.
    const bool expected = fault.implementation.empty() ||
                          (!stages.empty() && matches(fault.implementation, stages[0].pass));
    if (std::optional<ReplayedFault> replayed = replay_fault(fault, runner_)) {
      causes_.add_known(fault, replayed->stops);
      saved_findings_[fault.id] = std::move(replayed->finding);
    } else if (expected) {
      stale.push_back(fault.id);
    }
  }
  return stale;
}

std::optional<Change> ProgramTriage::change() const {
  return constraint_ ? std::optional(constraint_->change) : std::nullopt;
}

Cause ProgramTriage::cause(Verdict verdict, Features features, std::string fault) const {
  return cause_of({.verdict = verdict,
                   .features = std::move(features),
                   .change = change(),
                   .excuse = {std::move(fault)}},
                  cause_by_features);
}

void ProgramTriage::learn(const Causes::Pattern& pattern) {
  ledger_.add_cause(cause(pattern.verdict, pattern.features), pattern.finding);
  causes_.add_pattern(pattern);
}

std::optional<Int> ProgramTriage::group_of(const FailedProgram& witness, bool is_shrunk) {
  Cause own = cause(witness.trial.verdict(), failure_features(witness.test.program, witness.trial),
                    witness.fault);
  if (!is_shrunk) own.kin.clear();
  const std::optional<Int> group = ledger_.group_of(own);
  // In a diff, the saved case would stand for the fault whatever the other side makes of it.
  if (group || witness.fault.empty() || ledger_.options().strict || constraint_) return group;
  return ledger_.open_group(saved_findings_.at(witness.fault));
}

bool ProgramTriage::has_group(const ProgramCase& failed, const Trial& trial) const {
  const auto is_found = [&](const KnownFault& fault) {
    return ledger_.group_of(cause(trial.verdict(), {}, fault.id)).has_value();
  };
  Cause own = cause(trial.verdict(), failure_features(failed.program, trial));
  own.kin.clear();
  return std::ranges::any_of(reducer_.suspects(failed.program, trial), is_found) ||
         ledger_.group_of(own);
}

Int ProgramTriage::report(const FailedProgram& witness, const Effort& effort, bool reproduced) {
  Finding finding = witness.trial.outcome.finding;
  finding.function.clear();
  finding.ops = witness.trial.ops;
  finding.features = failure_features(witness.test.program, witness.trial);
  finding.change = change();
  finding.excuse.known_fault = witness.fault;
  if (const std::optional<Int> same = ledger_.group_of(finding); same && finding.known())
    return *same;

  if (witness.trial.backend().empty())
    finding.implementation = first_breaking_pass(runner_, witness.test, {effort.inputs});
  if (!finding.known() && !constraint_) {
    FaultDraft& draft = finding.excuse.draft.emplace(
        draft_for(finding, finding.features, identity_.subject, identity_.version));
    if (finding.verdict == Verdict::wrong && reproduced)
      draft.outcome = function_digest(witness.trial.output, witness.trial.outcome.function);
  }
  finding.shown.reruns = 1;
  finding.shown.reproduced = reproduced ? 1 : 0;
  save_program(finding, witness.test, witness.trial, effort, runner_, ledger_);
  if (constraint_) constraint_->amend(witness.test, finding);
  return ledger_.open_group(std::move(finding));
}

std::optional<Int> ProgramTriage::investigate(FailedProgram& witness) {
  const FailedProgram original = witness;
  const Verdict verdict = witness.trial.verdict();
  Seconds limit = ledger_.shrink_time(shrinking_overtime);
  if (constraint_) limit = std::min(limit, constraint_->shrink_time);
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(limit);

  witness = reducer_.attributed(reducer_.shrunk(witness, fewer_operations, deadline));
  const Features outline = failure_features(witness.test.program, witness.trial);
  if (const std::optional<Int> group = group_of(witness)) return group;
  witness = reducer_.attributed(reducer_.shrunk(witness, simpler_programs, deadline));
  const Features core = failure_features(witness.test.program, witness.trial);
  std::optional<Int> group = group_of(witness, true);

  for (const auto& [candidate, inputs] :
       {std::pair{witness, shrinking_effort.inputs}, {original, campaign_effort.inputs}}) {
    if (group) break;
    const Effort effort{.inputs = inputs, .thorough = true};
    witness = {candidate.test, runner_.run_alone(candidate.test, effort), candidate.fault};
    if (verdict == Verdict::hang && witness.trial.failed() && witness.trial.verdict() != verdict) {
      // It was only slow to fail in another way.
      witness = reducer_.attributed({witness.test, witness.trial});
      group = group_of(witness);
      return group ? group : investigate(witness);
    }
    if (witness.trial.failed() && !reason_to_refuse(runner_, witness.test, witness.trial) &&
        (!constraint_ || constraint_->confirms(witness.test, effort)))
      group = report(witness, effort, true);
  }
  // A call that was only slow, or that the user ended, is no failure; any other is a flaky one.
  if (!group && (verdict == Verdict::hang || interrupted() || constraint_)) return std::nullopt;
  if (!group) return report(original, campaign_effort, false);
  if (!ledger_.finding(*group).known()) {
    learn({verdict, core, *group, original.trial.stopped});
    learn({verdict, outline, *group, original.trial.stopped});
  }
  return group;
}

Standing ProgramTriage::record(const ProgramCase& failed, const Trial& trial) {
  const FailedProgram shown = reducer_.attributed({failed, trial});
  FailedProgram witness = shown;
  std::optional<Int> group = group_of(witness);
  if (!group) {
    if (const std::optional<std::string> reason = reason_to_refuse(runner_, failed, trial))
      return {Status::unsupported, *reason};
    group = investigate(witness);
  }
  if (!group && constraint_) return {Status::undetermined};
  if (!group) return {witness.trial.outcome.status, witness.trial.outcome.reason};
  if (std::optional<FaultDraft>& draft = ledger_.finding(*group).excuse.draft) {
    draft->widen(draft_for(shown.trial.outcome.finding,
                           failure_features(shown.test.program, shown.trial), "", ""));
  }
  ledger_.charge(*group);
  return {Status::failed};
}

void ProgramTriage::record(const JointFailure& failure) {
  Finding finding{.verdict = failure.verdict,
                  .detail = failure.detail + "\nit fails only on several functions together",
                  .change = change()};
  std::optional<Int> group = ledger_.group_of(finding);
  if (!group) {
    save_module(finding, failure.text, runner_.command(), ledger_);
    group = ledger_.open_group(std::move(finding));
  }
  ++ledger_.finding(*group).seen.count;
}

}  // namespace tensorcheck::programs
