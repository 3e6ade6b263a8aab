#include "properties/diff/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/diff/examples.h"
#include "properties/diff/severity.h"
#include "properties/diff/worsening.h"
#include "properties/kernels/case_judge.h"
#include "properties/kernels/features.h"
#include "support/spare_cores.h"

namespace tensorcheck::diff {
namespace {

/// Of a campaign's time, failures may take this share before their shrinking is cut to the least.
constexpr double share_for_failures = 0.25;
constexpr Seconds least_for_a_regression{2};
constexpr Seconds least_for_others{0.5};

std::string kind_of(const KernelCase& test, const Failure& failure) {
  return fmt::format("{} on {} ({})", test.problem.name(),
                     implementation_stem(failure.implementation), name(failure.verdict));
}

}  // namespace

ChangeTriage::ChangeTriage(const Pair<Launch>& launches, const Pair<BackendInfo>& backends,
                           Ledger& ledger)
    : options_(ledger.options()),
      ledger_(ledger),
      triages_{{launches.base, backends.base, ledger}, {launches.head, backends.head, ledger}} {}

void ChangeTriage::recall(Memory memory) {
  memory_ = std::move(memory);
  for (const Side side : both_sides) {
    for (const auto& [kind, tally] : memory_.tallies[side]) {
      if (tally.group >= std::ssize(ledger_.result().findings))
        throw InputError(fmt::format("/state: there is no finding {}", tally.group));
    }
  }
}

Witness ChangeTriage::with_known_fault(Side side, Witness witness, Checkers& checkers) {
  // The case stays as it is: a control has not run on the other side.
  const Witness shown = triages_[side].attributed({witness.test, witness.failure}, checkers[side]);
  witness.fault = shown.fault;
  return witness;
}

ChangeTriage::Reruns ChangeTriage::rerun(Side side, const Witness& witness, Int needed,
                                         Checkers& checkers) const {
  const KernelCase& test = witness.test;
  const Finding facts = triages_[side].facts_of(witness);
  Reruns reruns;
  const auto play = [&](Int attempts) {
    for (const Side each : both_sides) checkers[each].restart(test);
    Round round;
    for (; attempts > 0 && !round.suspect_failed && !round.other_failed; --attempts) {
      const Outcome own = checkers[side].attempt(test);
      const Outcome theirs = checkers[other(side)].check(test);
      round = {triages_[side].like(facts, test, own) != nullptr, !theirs.failures.empty()};
      reruns.other_status = theirs.status;
      if (round.other_failed) reruns.other_failure = counterpart(witness.failure, theirs);
    }
    return round;
  };
  reruns.evidence = weigh_reruns(play, needed);
  return reruns;
}

Pair<std::optional<std::string>> ChangeTriage::weigh(const Finding& facts, const KernelCase& test,
                                                     Checkers& checkers) const {
  const MemoryTurn turn(test.bytes());
  CaseJudge judge(test);
  const Pair<Outcome> outcomes{checkers.base.observe(judge), checkers.head.observe(judge)};
  Pair<std::optional<std::string>> worse;
  for (const Side side : both_sides) {
    // The head's known faults say which failures are alike, on either side.
    const Failure* const failure = triages_.head.like(facts, test, outcomes[side]);
    if (failure == nullptr) continue;
    worse[side] =
        worsening(judge, outcomes, side, *failure, checkers.head.numerics_for(test.problem));
  }
  return worse;
}

std::optional<ChangeTriage::Group> ChangeTriage::group_of(Change change, Side side,
                                                          const Witness& witness) const {
  Finding facts = triages_[side].worded_facts_of(witness);
  facts.change = change;
  return ledger_.group_of(facts);
}

Seconds ChangeTriage::shrink_limit(Change change) const {
  if (!options_.schedule.time) return options_.shrink_time;
  const Seconds left =
      *options_.schedule.time * share_for_failures - Seconds(memory_.seconds_on_failures);
  return std::min(options_.shrink_time, change == Change::regressed
                                            ? std::max(left, least_for_a_regression)
                                            : std::max(left / 8, least_for_others));
}

ChangeTriage::Group ChangeTriage::report(Change change, Side side, const Witness& smallest,
                                         const Witness& first, Checkers& checkers) {
  Finding finding = triages_[side].new_group(smallest, first, checkers[side], shrink_limit(change));
  finding.change = change;
  return ledger_.open_group(std::move(finding));
}

std::optional<ChangeTriage::Group> ChangeTriage::place_change(Side side, const Witness& witness,
                                                              Status other_status,
                                                              Checkers& checkers) {
  const Change change = change_at(side);
  if (const auto group = group_of(change, side, witness)) return group;
  Tally& tally = memory_.tallies[side][kind_of(witness.test, witness.failure)];
  if (tally.group >= 0) return tally.group;

  Reruns reruns = rerun(side, witness, failures_to_suspect, checkers);
  if (reruns.evidence == Evidence::exclusive) {
    const auto keeps_class = [&](const KernelCase& test, double patience) {
      const Status status = checkers[other(side)].attempt(test, patience).status;
      return status == Status::passed || status == other_status;
    };
    const Witness smallest =
        triages_[side].shrunk(witness, checkers[side], shrink_limit(change), keeps_class);
    if (const auto group = group_of(change, side, smallest)) return group;
    // Shrinking may have found a case on which a flaky other side fails only seldom.
    for (const Witness* const candidate : {&smallest, &witness}) {
      reruns = rerun(side, *candidate, failures_to_confirm, checkers);
      if (reruns.evidence == Evidence::exclusive) {
        const Group group = report(change, side, *candidate, witness, checkers);
        explain_other_side(ledger_.finding(group), reruns.other_status);
        return group;
      }
      if (smallest.test == witness.test) break;
    }
  }
  if (reruns.evidence == Evidence::too_rare) {
    // Running a history again takes long, so only the first few failures of a kind get that.
    if (witness.test.earlier.empty() && tally.unconfirmed < failures_to_suspect) {
      const Witness later = triages_[side].self_contained(witness, checkers[side]);
      if (!later.test.earlier.empty()) {
        const std::optional<Group> group = place_change(side, later, other_status, checkers);
        if (group && ledger_.finding(*group).change == change) tally.group = *group;
        return group;
      }
    }
    return place_unconfirmed(side, witness, checkers);
  }
  if (side == Side::head) return place_shared(witness, *reruns.other_failure, checkers);
  return place_shared({witness.test, *reruns.other_failure}, witness.failure, checkers);
}

std::optional<ChangeTriage::Group> ChangeTriage::place_unconfirmed(Side side,
                                                                   const Witness& witness,
                                                                   Checkers& checkers) {
  const std::string kind = kind_of(witness.test, witness.failure);
  Tally& tally = memory_.tallies[side][kind];
  if (tally.first_unconfirmed.empty()) tally.first_unconfirmed = case_to_json(witness.test);
  // A fault that needs what earlier cases left behind never shows in a fresh process. The cases of
  // the campaign then stand in for the rounds, with the same bound.
  if (++tally.unconfirmed < failures_to_suspect + failures_to_confirm ||
      memory_.tallies[other(side)][kind].failures > 0) {
    return std::nullopt;
  }
  const Witness flaky{witness.test, witness.failure, 1, 0};
  tally.group = report(change_at(side), side, flaky, flaky, checkers);
  ledger_.finding(tally.group).seen.count = tally.unconfirmed - 1;
  return tally.group;
}

std::optional<ChangeTriage::Group> ChangeTriage::place_worse(const Witness& witness,
                                                             Checkers& checkers) {
  constexpr Change change = Change::regressed;
  if (const auto group = group_of(change, Side::head, witness)) return group;
  const Finding facts = triages_.head.facts_of(witness);
  std::string how;
  // A race that both sides have, or garbage that both read, is now worse on one and now on the
  // other.
  const auto repeats = [&](const KernelCase& test, Int needed) {
    const auto play = [&](Int) {
      for (const Side each : both_sides) checkers[each].restart(test);
      const Pair<std::optional<std::string>> worse = weigh(facts, test, checkers);
      how = worse.head.value_or(how);
      return Round{worse.head.has_value(), worse.base.has_value()};
    };
    return weigh_reruns(play, needed) == Evidence::exclusive;
  };
  if (!repeats(witness.test, failures_to_suspect)) return std::nullopt;
  const auto stays_worse = [&](const KernelCase& test, double patience) {
    // Outputs tell nothing of a hang, and waiting for them would cost the whole time limit.
    if (facts.verdict != Verdict::hang) return weigh(facts, test, checkers).head.has_value();
    return std::ranges::all_of(checkers.base.attempt(test, patience).failures,
                               [](const Failure& theirs) {
                                 return graver_verdict(Verdict::hang, theirs.verdict).has_value();
                               });
  };
  const Witness smallest =
      triages_.head.shrunk(witness, checkers.head, shrink_limit(change), stays_worse);
  if (const auto group = group_of(change, Side::head, smallest)) return group;
  for (const Witness* const candidate : {&smallest, &witness}) {
    if (repeats(candidate->test, failures_to_confirm)) {
      const Group group = report(change, Side::head, *candidate, witness, checkers);
      if (!checkers.base.check(candidate->test).failures.empty())
        add_detail(ledger_.finding(group), triages_.head.vocabulary_of(*candidate).translated(how));
      return group;
    }
    if (smallest.test == witness.test) break;
  }
  return std::nullopt;
}

ChangeTriage::Group ChangeTriage::place_shared(const Witness& failed, const Failure& of_base,
                                               Checkers& checkers) {
  const Witness witness = with_known_fault(Side::head, failed, checkers);
  if (const auto group = group_of(Change::both, Side::head, witness)) return *group;
  // The saved case of a known fault is small already.
  if (witness.fault != nullptr && !options_.strict) {
    const std::optional<Witness> saved = triages_.head.replay(*witness.fault, checkers.head);
    if (saved && checkers.base.attempt(saved->test).status == Status::failed) {
      const Group group = report(Change::both, Side::head, *saved, witness, checkers);
      keep_excused_case(ledger_.finding(group), witness.test, ledger_);
      return group;
    }
  }
  const auto base_fails = [&](const KernelCase& test, double patience) {
    const KernelCase pinned = only_on(test, of_base.implementation);
    return checkers.base.attempt(pinned, patience).status == Status::failed;
  };
  const Witness smallest =
      triages_.head.shrunk(witness, checkers.head, shrink_limit(Change::both), base_fails);
  if (const auto group = group_of(Change::both, Side::head, smallest)) return *group;
  return report(Change::both, Side::head, smallest, witness, checkers);
}

bool ChangeTriage::record(const std::vector<PairedTrial>& trials, Checkers& checkers) {
  std::set<Group> groups;
  const auto place = [&](Side side, const PairedTrial& trial, const Failure& failure) {
    const Outcome& theirs = trial.outcomes[other(side)];
    Witness witness{trial.test, failure};
    std::string& selection = witness.test.execution.implementation;
    const auto isolation = isolate(failure, trial.outcomes[side], theirs, selection);
    if (!isolation && side == Side::head) {
      const std::optional<Group> worse = trial.much_worse.contains(failure.implementation)
                                             ? place_worse(witness, checkers)
                                             : std::nullopt;
      groups.insert(worse ? *worse : place_shared(witness, counterpart(failure, theirs), checkers));
    }
    // To decline a case is not to fix it.
    if (!isolation || (side == Side::base && isolation->other != Status::passed)) return;
    selection = isolation->selection;
    witness = with_known_fault(side, witness, checkers);
    if (const auto group = place_change(side, witness, isolation->other, checkers))
      groups.insert(*group);
  };
  for (const PairedTrial& trial : trials) {
    for (const Side side : both_sides) {
      for (const Failure& failure : trial.outcomes[side].failures) {
        const auto start = Clock::now();
        ++memory_.tallies[side][kind_of(trial.test, failure)].failures;
        place(side, trial, failure);
        memory_.seconds_on_failures += Seconds(Clock::now() - start).count();
      }
    }
  }
  for (const Group group : groups) ledger_.charge(group);
  return std::ranges::any_of(
      groups, [&](Group group) { return ledger_.finding(group).change != Change::both; });
}

void ChangeTriage::finish() {
  for (const Side side : both_sides) {
    for (const auto& [kind, tally] : memory_.tallies[side]) {
      if (tally.first_unconfirmed.empty() || tally.group >= 0) continue;
      const KernelCase first = case_from_json(tally.first_unconfirmed, "the checkpoint");
      ledger_.result().notes.push_back(fmt::format(
          "{} failed {} case(s) on the {} only, but too seldom in reruns to tell a change from "
          "chance: {}",
          kind, tally.unconfirmed, name(side), save_example(first, ledger_)));
    }
  }
}

}  // namespace tensorcheck::diff
