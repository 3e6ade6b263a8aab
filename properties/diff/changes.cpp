#include "properties/diff/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/diff/examples.h"
#include "properties/diff/severity.h"
#include "properties/diff/worsening.h"
#include "properties/kernels/features.h"

namespace tensorcheck::diff {
namespace {

/// Of a campaign's time, failures may take this share before their shrinking is cut to the least.
constexpr double share_for_failures = 0.25;
constexpr Seconds least_for_a_regression{2};
constexpr Seconds least_for_others{0.5};

std::string kind_of(const KernelCase& test, const Failure& failure) {
  return fmt::format("{} on {} ({})", name(family_of(test.problem)),
                     implementation_stem(failure.implementation), name(failure.verdict));
}

}  // namespace

ChangeTriage::ChangeTriage(const CampaignOptions& options, const Pair<Launch>& launches,
                           const Pair<BackendInfo>& backends, Result& result)
    : options_(options),
      result_(result),
      triages_{{options, launches.base, backends.base, result},
               {options, launches.head, backends.head, result}} {}

Witness ChangeTriage::with_known_fault(Party party, Witness witness, Checkers& checkers) {
  // The case stays as it is: a control has not run on the other side.
  const Witness shown =
      triages_[party].attributed({witness.test, witness.failure}, checkers[party]);
  witness.fault = shown.fault;
  return witness;
}

ChangeTriage::Reruns ChangeTriage::rerun(Party party, const Witness& witness, Int needed,
                                         Checkers& checkers) const {
  const KernelCase& test = witness.test;
  const Finding facts = triages_[party].facts_of(witness);
  Reruns reruns;
  const auto play = [&](Int attempts) {
    for (const Party side : parties) checkers[side].restart(test);
    Round round;
    for (; attempts > 0 && !round.suspect_failed && !round.other_failed; --attempts) {
      const Outcome own = checkers[party].attempt(test);
      const Outcome theirs = checkers[other(party)].check(test);
      round = {triages_[party].like(facts, test, own) != nullptr, !theirs.failures.empty()};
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
  const Pair<Outcome> outcomes{checkers.base.observe(test), checkers.head.observe(test)};
  Pair<std::optional<std::string>> worse;
  for (const Party party : parties) {
    // The head's known faults say which failures are alike, on either side.
    const Failure* const failure = triages_.head.like(facts, test, outcomes[party]);
    if (failure == nullptr) continue;
    worse[party] =
        worsening(test, outcomes, party, *failure, checkers.head.numerics_for(test.problem));
  }
  return worse;
}

std::optional<ChangeTriage::Group> ChangeTriage::group_of(Change change, Party party,
                                                          const Witness& witness) const {
  const Finding facts = triages_[party].facts_of(witness);
  const auto group = std::ranges::find_if(result_.findings, [&](const Finding& finding) {
    return finding.change == change && belongs_to(facts, finding);
  });
  if (group == result_.findings.end()) return std::nullopt;
  return group - result_.findings.begin();
}

Seconds ChangeTriage::shrink_limit(Change change) const {
  if (!options_.schedule.time) return options_.shrink_time;
  const Seconds left = *options_.schedule.time * share_for_failures - time_on_failures_;
  return std::min(options_.shrink_time, change == Change::regressed
                                            ? std::max(left, least_for_a_regression)
                                            : std::max(left / 8, least_for_others));
}

ChangeTriage::Group ChangeTriage::report(Change change, Party party, const Witness& smallest,
                                         const Witness& first, Checkers& checkers) {
  result_.findings.push_back(triages_[party].new_group(smallest, first, checkers[party]));
  result_.findings.back().change = change;
  return std::ssize(result_.findings) - 1;
}

std::optional<ChangeTriage::Group> ChangeTriage::place_change(Party party, const Witness& witness,
                                                              Status other_status,
                                                              Checkers& checkers) {
  const Change change = change_at(party);
  if (const auto group = group_of(change, party, witness)) return group;
  if (const auto group = tallies_[party][kind_of(witness.test, witness.failure)].group)
    return group;

  Reruns reruns = rerun(party, witness, failures_to_suspect, checkers);
  if (reruns.evidence == Evidence::exclusive) {
    const auto keeps_class = [&](const KernelCase& test, double patience) {
      const Status status = checkers[other(party)].attempt(test, patience).status;
      return status == Status::passed || status == other_status;
    };
    const Witness smallest =
        triages_[party].shrunk(witness, checkers[party], shrink_limit(change), keeps_class);
    if (const auto group = group_of(change, party, smallest)) return group;
    // Shrinking may have found a case on which a flaky other side fails only seldom.
    for (const Witness* const candidate : {&smallest, &witness}) {
      reruns = rerun(party, *candidate, failures_to_confirm, checkers);
      if (reruns.evidence == Evidence::exclusive) {
        const Group group = report(change, party, *candidate, witness, checkers);
        explain_other_side(result_.findings[group], reruns.other_status);
        return group;
      }
      if (smallest.test == witness.test) break;
    }
  }
  if (reruns.evidence == Evidence::too_rare) {
    Tally& tally = tallies_[party][kind_of(witness.test, witness.failure)];
    // Running a history again takes long, so only the first few failures of a kind get that.
    if (witness.test.earlier.empty() && tally.unconfirmed < failures_to_suspect) {
      const Witness later = triages_[party].self_contained(witness, checkers[party]);
      if (!later.test.earlier.empty()) {
        const std::optional<Group> group = place_change(party, later, other_status, checkers);
        if (group && result_.findings[*group].change == change) tally.group = group;
        return group;
      }
    }
    return place_unconfirmed(party, witness, checkers);
  }
  if (party == Party::head) return place_shared(witness, *reruns.other_failure, checkers);
  return place_shared({witness.test, *reruns.other_failure}, witness.failure, checkers);
}

std::optional<ChangeTriage::Group> ChangeTriage::place_unconfirmed(Party party,
                                                                   const Witness& witness,
                                                                   Checkers& checkers) {
  const std::string kind = kind_of(witness.test, witness.failure);
  Tally& tally = tallies_[party][kind];
  if (!tally.first_unconfirmed) tally.first_unconfirmed = witness;
  // A fault that needs what earlier cases left behind never shows in a fresh process. The cases of
  // the campaign then stand in for the rounds, with the same bound.
  if (++tally.unconfirmed < failures_to_suspect + failures_to_confirm ||
      tallies_[other(party)][kind].failures > 0) {
    return std::nullopt;
  }
  const Witness flaky{witness.test, witness.failure, 1, 0};
  tally.group = report(change_at(party), party, flaky, flaky, checkers);
  result_.findings[*tally.group].count = tally.unconfirmed - 1;
  return tally.group;
}

std::optional<ChangeTriage::Group> ChangeTriage::place_worse(const Witness& witness,
                                                             Checkers& checkers) {
  constexpr Change change = Change::regressed;
  if (const auto group = group_of(change, Party::head, witness)) return group;
  const Finding facts = triages_.head.facts_of(witness);
  std::string how;
  // A race that both sides have, or garbage that both read, is now worse on one and now on the
  // other.
  const auto repeats = [&](const KernelCase& test, Int needed) {
    const auto play = [&](Int) {
      for (const Party side : parties) checkers[side].restart(test);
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
  if (const auto group = group_of(change, Party::head, smallest)) return group;
  for (const Witness* const candidate : {&smallest, &witness}) {
    if (repeats(candidate->test, failures_to_confirm)) {
      const Group group = report(change, Party::head, *candidate, witness, checkers);
      if (!checkers.base.check(candidate->test).failures.empty())
        add_detail(result_.findings[group], how);
      return group;
    }
    if (smallest.test == witness.test) break;
  }
  return std::nullopt;
}

ChangeTriage::Group ChangeTriage::place_shared(const Witness& failed, const Failure& of_base,
                                               Checkers& checkers) {
  const Witness witness = with_known_fault(Party::head, failed, checkers);
  if (const auto group = group_of(Change::both, Party::head, witness)) return *group;
  // The saved case of a known fault is small already.
  if (witness.fault != nullptr && !options_.strict) {
    const std::optional<Witness> saved = triages_.head.replay(*witness.fault, checkers.head);
    if (saved && checkers.base.attempt(saved->test).status == Status::failed) {
      const Group group = report(Change::both, Party::head, *saved, witness, checkers);
      keep_excused_case(result_.findings[group], witness.test);
      return group;
    }
  }
  const auto base_fails = [&](const KernelCase& test, double patience) {
    const KernelCase pinned = only_on(test, of_base.implementation);
    return checkers.base.attempt(pinned, patience).status == Status::failed;
  };
  const Witness smallest =
      triages_.head.shrunk(witness, checkers.head, shrink_limit(Change::both), base_fails);
  if (const auto group = group_of(Change::both, Party::head, smallest)) return *group;
  return report(Change::both, Party::head, smallest, witness, checkers);
}

bool ChangeTriage::record(const std::vector<PairedTrial>& trials, Checkers& checkers) {
  std::set<Group> groups;
  const auto place = [&](Party party, const PairedTrial& trial, const Failure& failure) {
    const Outcome& theirs = trial.outcomes[other(party)];
    Witness witness{trial.test, failure};
    std::string& selection = witness.test.execution.implementation;
    const auto isolation = isolate(failure, trial.outcomes[party], theirs, selection);
    if (!isolation && party == Party::head) {
      const std::optional<Group> worse = trial.much_worse.contains(failure.implementation)
                                             ? place_worse(witness, checkers)
                                             : std::nullopt;
      groups.insert(worse ? *worse : place_shared(witness, counterpart(failure, theirs), checkers));
    }
    // To decline a case is not to fix it.
    if (!isolation || (party == Party::base && isolation->other != Status::passed)) return;
    selection = isolation->selection;
    witness = with_known_fault(party, witness, checkers);
    if (const auto group = place_change(party, witness, isolation->other, checkers))
      groups.insert(*group);
  };
  for (const PairedTrial& trial : trials) {
    for (const Party party : parties) {
      for (const Failure& failure : trial.outcomes[party].failures) {
        const auto start = Clock::now();
        ++tallies_[party][kind_of(trial.test, failure)].failures;
        place(party, trial, failure);
        time_on_failures_ += Clock::now() - start;
      }
    }
  }
  for (const Group group : groups) ++result_.findings[group].count;
  return std::ranges::any_of(
      groups, [&](Group group) { return result_.findings[group].change != Change::both; });
}

void ChangeTriage::finish() {
  for (const Party party : parties) {
    for (const auto& [kind, tally] : tallies_[party]) {
      if (!tally.first_unconfirmed || tally.group) continue;
      result_.notes.push_back(fmt::format(
          "{} failed {} case(s) on the {} only, but too seldom in reruns to tell a change from "
          "chance: {}",
          kind, tally.unconfirmed, name(party),
          saved_example(tally.first_unconfirmed->test, options_.destination.directory).file));
    }
  }
}

}  // namespace tensorcheck::diff
