#include "properties/kernels/evidence.h"

#include <fmt/format.h>

#include <algorithm>

#include "properties/engine/symptoms.h"
#include "properties/kernels/controls.h"
#include "properties/kernels/features.h"
#include "support/files.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// A fault that reads memory which nobody wrote does not show every time.
constexpr Int replays_of_a_saved_case = 5;
/// For one part of a trigger, in search of one that the implementation takes.
constexpr std::size_t most_controls = 6;

/// What became of a case when something was taken out of it.
struct Effect {
  enum class Kind { no_control, declined, cured, persists };

  Kind kind = Kind::no_control;
  std::optional<Witness> failed_control;
};

/// Takes things out of one failed case.
class Experiment {
 public:
  Experiment(const Witness& witness, Checker& checker,
             std::vector<const KnownFault*> taken_out = {})
      : witness_(&witness), checker_(&checker), taken_out_(std::move(taken_out)) {}

  /// Of the nearest control that the failed implementation takes, or else any implementation.
  Effect without(const std::string& pattern, bool on_any_implementation = false) {
    Effect effect;
    std::size_t tried = 0;
    if (!controls_) controls_.emplace(witness_->test, checker_->info());
    for (const Controls::Control* const control : controls_->without(pattern)) {
      if (brings_back_a_fault(*control)) continue;
      const auto [known, is_new] = effects_.try_emplace({control, on_any_implementation});
      if (is_new) known->second = run(control->test, on_any_implementation);
      effect = known->second;
      if (effect.kind != Effect::Kind::declined || ++tried == most_controls) break;
    }
    return effect;
  }

 private:
  bool brings_back_a_fault(const Controls::Control& control) const {
    return std::ranges::any_of(taken_out_, [&](const KnownFault* fault) {
      return all_hold(fault->features, control.features);
    });
  }

  Effect run(const KernelCase& control, bool on_any_implementation) const {
    const std::string& failed = witness_->failure.implementation;
    const bool any = on_any_implementation || failed == dispatch_stage;
    // Under another cap, the same implementation has another name.
    const bool capped = control.execution.isa != witness_->test.execution.isa;
    const std::string wanted = capped ? implementation_stem(failed) : failed;
    const auto counts = [&](const std::string& implementation) {
      return any || (capped ? implementation_stem(implementation) : implementation) == wanted;
    };
    KernelCase pinned = control;
    pinned.execution.implementation = any ? "first" : wanted;
    if (!witness_->test.earlier.empty()) checker_->restart(pinned);
    const Outcome outcome = checker_->check(pinned);
    const auto failure = std::ranges::find_if(outcome.failures, counts, &Failure::implementation);
    if (failure != outcome.failures.end()) {
      Witness shown{control, *failure};
      if (!control.execution.selects(failure->implementation, false))
        shown.test.execution.implementation = "all";
      return {Effect::Kind::persists, std::move(shown)};
    }
    return {std::ranges::any_of(outcome.passing, counts) ? Effect::Kind::cured
                                                         : Effect::Kind::declined};
  }

  const Witness* witness_;
  Checker* checker_;
  std::vector<const KnownFault*> taken_out_;
  std::optional<Controls> controls_;
  std::map<std::pair<const Controls::Control*, bool>, Effect> effects_;
};

/// A cure by any of `patterns`, or else the most telling effect.
Effect without_any(Experiment& experiment, const std::vector<std::string>& patterns,
                   bool on_any_implementation) {
  Effect telling;
  for (const std::string& pattern : patterns) {
    Effect effect = experiment.without(pattern, on_any_implementation);
    if (effect.kind == Effect::Kind::cured) return effect;
    if (effect.kind > telling.kind) telling = std::move(effect);
  }
  return telling;
}

/// The first of `patterns` without which it persists, or else the most telling effect.
Effect without_each(Experiment& experiment, const std::vector<std::string>& patterns) {
  Effect telling;
  for (const std::string& pattern : patterns) {
    Effect effect = experiment.without(pattern);
    if (effect.kind == Effect::Kind::persists) return effect;
    telling.kind = std::max(telling.kind, effect.kind);
  }
  return telling;
}

/// `patterns`, and then each of their alternatives that the case has: one may be the trigger, while
/// another is there by chance.
std::vector<std::string> parts_of(const std::vector<std::string>& patterns,
                                  const std::vector<std::string>& features) {
  std::vector<std::string> parts = patterns;
  for (const std::string& pattern : patterns) {
    if (pattern.starts_with('!')) continue;
    for (const std::string& alternative : split(pattern, '|')) {
      if (alternative != pattern && holds(alternative, features)) parts.push_back(alternative);
    }
  }
  return parts;
}

std::vector<std::string> trigger_of(const Witness& witness, Checker& checker) {
  // Each control that hangs would cost the whole time limit.
  if (witness.failure.verdict == Verdict::hang || !witness.steady()) return {};
  std::vector<std::string> trigger = possible_triggers(features_of(witness.test));
  Experiment experiment(witness, checker);
  std::erase_if(trigger, [&](const std::string& pattern) {
    return interrupted() || experiment.without(pattern).kind != Effect::Kind::cured;
  });
  return trigger;
}

std::string outcome_of(const Failure& failure) {
  if (!failure.mismatch) return "";
  const Mismatch& wrong = *failure.mismatch;
  return fmt::format("{}[{}] is {}, {} wrong", wrong.tensor, fmt::join(wrong.index, ", "),
                     wrong.actual, wrong.wrong);
}

bool has_same_symptoms(const Witness& one, const Witness& other) {
  const auto symptoms = [&](const Witness& witness) {
    std::vector<std::string> all = symptoms_of(facts_of(witness.test, witness.failure));
    // A deconvolution runs a convolution with the buffers swapped, and one wrong element is most of
    // a small tensor.
    const bool swapped = one.test.problem.name() != other.test.problem.name();
    std::erase_if(all, [&](const std::string& symptom) {
      return matches(swapped ? "buffer=*|tensor=*" : "", symptom) ||
             matches("extent=*|error=*", symptom);
    });
    return all;
  };
  return symptoms(one) == symptoms(other);
}

}  // namespace

KernelEvidence::KernelEvidence(const std::vector<std::filesystem::path>& sources,
                               const BackendInfo& backend)
    : known_(sources, backend.name, backend.version) {}

const KernelEvidence::Replay& KernelEvidence::replay(const KnownFault& fault, Checker& checker) {
  if (const auto done = replays_.find(&fault); done != replays_.end()) return done->second;
  const KernelCase test = case_from_json(read_text(fault.case_file), fault.case_file);
  const std::string& isa = test.execution.isa;
  // Waiting for a hang would cost every campaign its time limit.
  Replay replay{.possible =
                    fault.verdict != name(Verdict::hang) &&
                    (isa.empty() || std::ranges::count(checker.info().isas, isa, &Isa::name) > 0)};
  for (Int run = 0; replay.possible && !replay.witness && run < replays_of_a_saved_case; ++run) {
    const Outcome outcome = checker.attempt(test);
    if (outcome.hangs()) break;
    const auto shown = std::ranges::find_if(outcome.failures, [&](const Failure& failure) {
      return fault.resembles(facts_of(test, failure)) &&
             (fault.outcome.empty() || fault.outcome == outcome_of(failure));
    });
    if (shown != outcome.failures.end()) replay.witness = {test, *shown, run + 1, 1, &fault};
  }
  if (fault.flaky && !replay.witness) replay.possible = false;
  return replays_[&fault] = std::move(replay);
}

std::vector<std::string> KernelEvidence::learnt_trigger(const KnownFault& fault, Checker& checker) {
  const auto [learnt, is_new] = learnt_triggers_.try_emplace(&fault);
  const std::optional<Witness>& saved = replay(fault, checker).witness;
  if (is_new && saved) learnt->second = trigger_of(*saved, checker);
  return learnt->second;
}

Witness KernelEvidence::tested(const Witness& witness, const KnownFault& fault,
                               const Faults& taken_out, Checker& checker) {
  const Replay& saved = replay(fault, checker);
  if (saved.stale()) return witness;
  // A fault that has several verdicts strays through memory, and may hit any buffer.
  if (fault.symptoms.empty() && saved.witness && fault.verdict == name(witness.failure.verdict) &&
      !has_same_symptoms(witness, *saved.witness))
    return witness;

  using enum Effect::Kind;
  Experiment experiment(witness, checker, taken_out);
  const std::vector<std::string> features = features_of(witness.test);
  Effect effect = fault.trigger
                      ? without_each(experiment, *fault.trigger)
                      : without_any(experiment, parts_of(fault.features, features), false);
  if (!fault.trigger && effect.kind == declined) {
    // The features are what selects this implementation, so it must be right on some neighbour. A
    // shipped fault is spared that: it acts in `fuzz` alone, which draws the neighbours anyway.
    if (!fault.shipped) effect = without_any(experiment, possible_triggers(features), false);
    if (effect.kind < cured) effect = without_any(experiment, fault.features, true);
  } else if (!fault.trigger && effect.kind != cured) {
    // Typed features may miss the trigger. Then the saved case tells what the fault needs.
    std::vector<std::string> needed = learnt_trigger(fault, checker);
    std::erase_if(needed, [&](const std::string& pattern) { return !holds(pattern, features); });
    Effect second = without_each(experiment, needed);
    if (second.kind == cured || second.kind > effect.kind) effect = std::move(second);
  }
  return effect.failed_control.value_or(Witness{witness.test, witness.failure, 0, 0, &fault});
}

Witness KernelEvidence::attributed(const Witness& witness, const Faults& taken_out,
                                   Checker& checker) {
  std::optional<Witness> best;
  for (const KnownFault* const fault : known_.suspects(facts_of(witness.test, witness.failure))) {
    if (std::ranges::count(taken_out, fault) > 0) continue;
    Witness found = tested(witness, *fault, taken_out, checker);
    if (found.fault != nullptr) return found;
    if (found.test == witness.test || (best && best->fault != nullptr)) continue;
    // A case may hold two known faults.
    Faults both = taken_out;
    both.push_back(fault);
    found = attributed(found, both, checker);
    if (!best || found.fault != nullptr) best = std::move(found);
  }
  return best.value_or(witness);
}

Witness KernelEvidence::attributed(const Witness& witness, Checker& checker) {
  return attributed(witness, {}, checker);
}

FaultDraft draft_for(const Witness& smallest, Checker& checker) {
  const Finding facts = facts_of(smallest.test, smallest.failure);
  FaultDraft draft = draft_of(facts, checker.info().name, checker.info().version);
  draft.implementation = implementation_stem(draft.implementation);
  draft.trigger = trigger_of(smallest, checker);
  draft.features = telling_features(facts.features);
  for (const std::string& pattern : draft.trigger) {
    if (std::ranges::count(draft.features, pattern) == 0) draft.features.push_back(pattern);
  }
  if (!smallest.failure.mismatch || !smallest.steady() || interrupted()) return draft;
  // What it read from memory that nobody wrote is different in a fresh process.
  checker.restart(smallest.test);
  const std::string outcome = outcome_of(smallest.failure);
  if (std::ranges::count(checker.attempt(smallest.test).failures, outcome, outcome_of) > 0)
    draft.outcome = outcome;
  return draft;
}

void widen(FaultDraft& draft, const Witness& witness, Checker& checker) {
  const Finding facts = facts_of(witness.test, witness.failure);
  FaultDraft own = draft_of(facts, "", "");
  const auto is_absent = [&](const std::string& pattern) {
    return !holds(pattern, facts.features);
  };
  own.features = draft.features;
  std::erase_if(own.features, is_absent);
  own.trigger = draft.trigger;
  std::erase_if(own.trigger, is_absent);
  Experiment experiment(witness, checker);
  std::erase_if(own.trigger, [&](const std::string& pattern) {
    return experiment.without(pattern).kind == Effect::Kind::persists;
  });
  draft.widen(own);
}

}  // namespace tensorcheck
