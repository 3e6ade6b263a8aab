#include "properties/kernels/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "properties/engine/shrink.h"
#include "properties/kernels/explanation.h"
#include "properties/kernels/failing_call.h"
#include "properties/kernels/features.h"
#include "properties/kernels/shrinker.h"
#include "properties/kernels/sizes/survey.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr Int reruns_before_shrinking = 2;
constexpr Int final_reruns = 5;
/// Once the reruns of a large case have taken this long, no further one starts.
constexpr Seconds rerun_time{2};
/// Once a campaign's time is up, a finding still gets this long to shrink.
constexpr Seconds overtime{1};
/// Each candidate that hangs costs its whole time limit, so that is cut to this share of the time
/// for shrinking. The shrunk case must then hang for the full limit.
constexpr double hang_share = 1.0 / 50;

}  // namespace

Standing standing_of(const std::string& op, const std::vector<const Outcome*>& outcomes) {
  const Outcome* const decisive = std::ranges::min(outcomes, {}, [](const Outcome* outcome) {
    return outcome->status == Status::failed ? 0 : outcome->status == Status::passed ? 1 : 2;
  });
  return {decisive->status, op + ": " + decisive->reason};
}

std::vector<std::string> judged_implementations(const std::vector<const Outcome*>& outcomes) {
  std::vector<std::string> judged;
  for (const Outcome* const outcome : outcomes) {
    judged.insert(judged.end(), outcome->passing.begin(), outcome->passing.end());
    for (const Failure& failure : outcome->failures) judged.push_back(failure.implementation);
  }
  return judged;
}

Result result_for(std::string command, const BackendInfo& backend) {
  return {.command = std::move(command),
          .subject = backend.name,
          .version = backend.version,
          .cpu_isa = backend.isas.back().name};
}

KernelCase only_on(KernelCase test, const std::string& implementation) {
  std::string& selection = test.execution.implementation;
  if (split(selection, ',')[0] == "all" && implementation != dispatch_stage)
    selection.replace(0, selection.find(','), implementation_stem(implementation));
  return test;
}

void keep_excused_case(Finding& finding, const KernelCase& excused, Ledger& ledger) {
  finding.excuse.excused_case_file =
      std::filesystem::path(finding.shown.case_file).replace_extension(".excused.json");
  ledger.save(finding.excuse.excused_case_file, case_to_json(excused));
}

Triage::Triage(const Launch& launch, const BackendInfo& backend, Ledger& ledger)
    : options_(ledger.options()),
      launch_(launch),
      backend_(backend),
      ledger_(ledger),
      evidence_(options_.known_faults, backend) {}

Witness Triage::attributed(const Witness& witness, Checker& checker) {
  return evidence_.attributed(witness, checker);
}

Finding Triage::facts_of(const Witness& witness) const {
  Finding facts = tensorcheck::facts_of(witness.test, witness.failure);
  if (witness.fault == nullptr) return facts;
  facts.excuse.known_fault = witness.fault->id;
  facts.excuse.only_labelled = witness.fault->shipped && ledger_.result().command == "check";
  return facts;
}

Vocabulary Triage::vocabulary_of(const Witness& witness) const {
  const std::string& implementation = witness.failure.implementation;
  return Vocabulary::of(witness.test.problem, backend_,
                        implementation == dispatch_stage ? "" : implementation);
}

Finding Triage::worded_facts_of(const Witness& witness) const {
  Finding facts = facts_of(witness);
  if (facts.verdict == Verdict::memory)
    facts.detail = vocabulary_of(witness).translated(facts.detail);
  return facts;
}

const Failure* Triage::like(const Finding& facts, const KernelCase& test,
                            const Outcome& outcome) const {
  const auto stays_apart = [&](const Finding& other) {
    const std::vector<const KnownFault*> suspects = evidence_.known().suspects(other);
    if (facts.known())
      return std::ranges::count(suspects, facts.excuse.known_fault, &KnownFault::id) > 0;
    // Shrinking must not slip from a new fault into a known one, which would hide it.
    return std::ranges::all_of(suspects,
                               [&](const KnownFault* fault) { return fault->resembles(facts); });
  };
  const auto found = std::ranges::find_if(outcome.failures, [&](const Failure& failure) {
    return failure.verdict == facts.verdict &&
           implementation_stem(failure.implementation) ==
               implementation_stem(facts.implementation) &&
           stays_apart(tensorcheck::facts_of(test, failure));
  });
  return found == outcome.failures.end() ? nullptr : &*found;
}

Witness Triage::rerun(const Witness& witness, Int times, Checker& checker) const {
  const Finding facts = facts_of(witness);
  const KernelCase pinned = only_on(witness.test, facts.implementation);
  Witness again{witness.test, witness.failure, 0, 0, witness.fault};
  const auto start = Clock::now();
  for (; again.reruns < times && !interrupted() && Clock::now() - start < rerun_time;
       ++again.reruns) {
    checker.restart(pinned);
    const Outcome outcome = checker.attempt(pinned);
    if (like(facts, pinned, outcome) != nullptr) ++again.reproduced;
    if (outcome.hangs()) times = 1;
  }
  return again;
}

Witness Triage::with_sign_of_history(Witness witness, Checker& checker) const {
  const auto needs_history = [](const auto& fault) {
    return std::ranges::count(fault.features, "after_other_cases") > 0;
  };
  const History* first = witness.failure.history.get();
  if (first == nullptr || !witness.test.earlier.empty() ||
      (std::ranges::none_of(ledger_.result().findings, needs_history) &&
       std::ranges::none_of(evidence_.known().all(), needs_history)) ||
      rerun(witness, 1, checker).steady())
    return witness;
  while (first->before) first = first->before.get();
  witness.test.earlier = {first->latest, witness.failure.history->latest};
  return witness;
}

Witness Triage::self_contained(const Witness& witness, Checker& checker) const {
  Witness alone = rerun(witness, reruns_before_shrinking, checker);
  if (alone.reproduced > 0 || !witness.failure.history) return alone;
  std::vector<KernelCase> history;
  for (const History* step = witness.failure.history.get(); step != nullptr;
       step = step->before.get())
    history.push_back(step->latest);
  std::ranges::reverse(history);
  // The whole history may take long, and the last case with the first mostly does.
  std::vector<std::vector<KernelCase>> parts{history};
  if (history.size() > 2) parts.insert(parts.begin(), {history.front(), history.back()});
  for (std::vector<KernelCase>& part : parts) {
    Witness later = witness;
    later.test.earlier = std::move(part);
    if (rerun(later, 1, checker).reproduced == 0) continue;
    // A race would seldom fail twice running.
    later = rerun(later, 1, checker);
    if (later.reproduced > 0) return later;
  }
  return alone;
}

Witness Triage::shrunk(const Witness& found, Checker& checker, Seconds limit,
                       const Constraint& keeps) const {
  const Witness start = found.failure.verdict == Verdict::hang
                            ? Witness{found.test, found.failure, 0, 0, found.fault}
                            : self_contained(found, checker);
  Witness best = shrunk_in(Process::shared, start, checker, limit, keeps);
  // A candidate may have failed only through what the ones before it had left behind.
  if (start.steady() && !best.steady() && best.test != start.test)
    best = shrunk_in(Process::fresh, start, checker, limit, keeps);
  return best.reproduced == 0 && best.reruns > 0 && best.test != start.test
             ? rerun(start, final_reruns, checker)
             : best;
}

Witness Triage::shrunk_in(Process process, const Witness& witness, Checker& checker, Seconds limit,
                          const Constraint& keeps) const {
  const Finding facts = facts_of(witness);
  const bool hangs = facts.verdict == Verdict::hang;
  const bool steady = witness.steady();
  const double patience =
      hangs ? std::min(1.0, hang_share * options_.shrink_time / options_.timeout) : 0.25;
  Witness best = witness;
  const auto fails_once = [&](const KernelCase& test) -> std::optional<Failure> {
    if (process == Process::fresh) checker.restart(test);
    const Outcome outcome = checker.attempt(only_on(test, facts.implementation), patience);
    const Failure* const failure = like(facts, test, outcome);
    return failure != nullptr ? std::optional(*failure) : std::nullopt;
  };
  // A steady failure must stay steady; a flaky one gets more chances.
  const std::function<bool(const KernelCase&)> fails = [&](const KernelCase& test) {
    std::optional<Failure> failure = fails_once(test);
    if (failure && steady && facts.verdict == Verdict::wrong) failure = fails_once(test);
    for (int retry = 0; retry < 3 && !failure && !steady; ++retry) failure = fails_once(test);
    if (!failure || (keeps && !keeps(test, patience))) return false;
    best = {test, *failure, 0, 0, witness.fault};
    return true;
  };
  if (witness.failure.mismatch && witness.test.values != ValueFamily::exact &&
      !is_product(*witness.test.problem.graph().main_node().op())) {
    fails(focused_on(witness.test, witness.failure.mismatch->index));
  }
  const auto deadline = Clock::now() + limit;
  const auto simpler = [&](const KernelCase& test) {
    std::vector<KernelCase> cases = smaller_declared_cases(test, backend_);
    std::ranges::move(simpler_cases(test), std::back_inserter(cases));
    return cases;
  };
  shrink(best.test, simpler, fails, limit);
  if (steady && !hangs) shrink(best.test, thoroughly_simpler_cases, fails, deadline - Clock::now());
  return rerun(best, final_reruns, checker);
}

Finding Triage::reported(const Witness& witness, Checker& checker) const {
  const KernelCase& test = witness.test;
  Finding finding = worded_facts_of(witness);
  const Vocabulary vocabulary = vocabulary_of(witness);
  finding.shown.description = describe(test, vocabulary);
  vocabulary.complete(finding, test.problem,
                      finding.mismatch ? test.inputs() : std::vector<Tensor>());
  finding.shown.output_elements = test.output_elements();
  finding.shown.reruns = witness.reruns;
  finding.shown.reproduced = witness.reproduced;
  finding.shown.threads = test.execution.threads;
  finding.shown.isa = test.execution.isa;

  const std::string json = case_to_json(test);
  const std::filesystem::path stem =
      options_.destination.directory /
      fmt::format("{}-{}", finding.shown.title.empty() ? finding.ops[0] : finding.shown.title,
                  short_hash(json + finding.implementation));
  finding.shown.case_file = stem.string() + ".json";
  ledger_.save(finding.shown.case_file, json);
  finding.shown.replay = fmt::format(
      "{} check {} --backend {} --strict{}", shell_quote(invoked_program()),
      shell_quote(as_operand(finding.shown.case_file)), shell_quote(launch_.backend),
      finding.verdict == Verdict::hang ? fmt::format(" --timeout {:.3f}s", options_.timeout.count())
                                       : "");

  std::string preferred = finding.implementation;
  if (finding.verdict != Verdict::hang && !interrupted()) {
    const Outcome outcome = checker.attempt(test);
    finding.shown.passing_implementations = outcome.passing;
    std::erase(finding.shown.passing_implementations, finding.implementation);
    preferred = outcome.preferred;
  }
  const ProblemLine line =
      problem_line(backend_.name, test.problem,
                   preferred == finding.implementation || finding.implementation == dispatch_stage
                       ? ""
                       : finding.implementation);
  finding.reproducer = {line.tool, line.text, line.exact};
  try {
    const std::optional<std::string> program =
        standalone_program_of(backend_.name, failing_call(test, finding.implementation, checker));
    if (program && ledger_.save(stem.string() + ".cpp", *program))
      finding.reproducer.standalone_file = stem.string() + ".cpp";
  } catch (const Unsupported& reason) {
    ledger_.result().notes.push_back(
        fmt::format("{} has no standalone program: {}", finding.shown.case_file, reason.what()));
  }
  return finding;
}

std::optional<Witness> Triage::replay(const KnownFault& fault, Checker& checker) {
  return evidence_.replay(fault, checker).witness;
}

void Triage::replay_known_faults(const std::vector<Family>& families,
                                 const std::optional<std::string>& isa, Checker& checker) {
  for (const KnownFault& fault : evidence_.known().all()) {
    const KernelCase test = case_from_json(read_text(fault.case_file), fault.case_file);
    const bool is_drawn =
        (test.problem.name() == formula_name ||
         std::ranges::count(families, find_named<Family>(test.problem.name())) > 0) &&
        (!isa || test.execution.isa.empty() || test.execution.isa == *isa);
    if (is_drawn && evidence_.replay(fault, checker).stale() &&
        std::ranges::count(ledger_.result().stale_faults, fault.id) == 0)
      ledger_.result().stale_faults.push_back(fault.id);
  }
  shows_saved_cases_ = !options_.strict;
}

Finding Triage::new_group(const Witness& smallest, const Witness& first, Checker& checker,
                          Seconds limit) const {
  Finding finding = reported(smallest, checker);
  if (!finding.excused())
    finding.shown.size_dependence = sizes::survey(smallest, first, checker, limit);
  if (const std::string words = explanation_of(smallest, first, checker, limit); !words.empty())
    finding.detail += (finding.detail.empty() ? "" : "; ") + words;
  finding.seen.origin = first.test.origin;
  if (!finding.excused()) finding.seen.first_features = features_of(first.test);
  const std::optional<Mismatch>& found = first.failure.mismatch;
  if (found && finding.mismatch && found->elements > finding.mismatch->elements)
    finding.seen.first_mismatch = vocabulary_of(first).translated(*found);
  return finding;
}

Int Triage::group_for(const Witness& witness, Checker& checker) {
  if (const std::optional<Int> group = ledger_.group_of(worded_facts_of(witness))) return *group;
  const std::optional<Witness> saved = witness.fault != nullptr && shows_saved_cases_
                                           ? replay(*witness.fault, checker)
                                           : std::nullopt;
  const Witness smallest = saved ? *saved : shrunk(witness, checker, ledger_.shrink_time(overtime));
  if (const std::optional<Int> group = ledger_.group_of(worded_facts_of(smallest))) return *group;

  Finding finding = new_group(smallest, witness, checker, ledger_.shrink_time(overtime));
  if (saved) keep_excused_case(finding, witness.test, ledger_);
  if (!finding.excused()) finding.excuse.draft = draft_for(smallest, checker);
  return ledger_.open_group(std::move(finding));
}

std::vector<std::string> Triage::record(const std::vector<Trial>& trials, Checker& checker) {
  std::vector<const Outcome*> outcomes;
  for (const auto& [test, outcome] : trials) {
    outcomes.push_back(&outcome);
    for (const Failure& failure : outcome.failures) {
      const Witness witness = attributed(with_sign_of_history({test, failure}, checker), checker);
      const Int group = group_for(witness, checker);
      if (std::optional<FaultDraft>& draft = ledger_.finding(group).excuse.draft)
        widen(*draft, with_sign_of_history(witness, checker), checker);
      ledger_.charge(group);
    }
  }
  const std::string op = trials[0].test.problem.name();
  std::vector<std::string> judged = judged_implementations(outcomes);
  ledger_.count(standing_of(op, outcomes), {{op, {.implementations = judged}}});
  return judged;
}

}  // namespace tensorcheck
