#include "properties/programs/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/engine/journal.h"
#include "properties/engine/shrink.h"
#include "properties/engine/symptoms.h"
#include "properties/programs/controls.h"
#include "properties/programs/features.h"
#include "properties/programs/printer.h"
#include "properties/programs/shrinker.h"
#include "properties/verify/fault_evidence.h"
#include "properties/verify/inputs.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

/// Once a campaign's time is up, a finding still gets this long to shrink.
constexpr Seconds overtime{4};

std::string commented(const std::string& text) {
  std::string lines;
  for (const std::string& line : split(printable(text), '\n')) {
    if (!line.empty()) lines += "// " + line + "\n";
  }
  return lines;
}

/// lit ends a command at a newline, and substitutes what follows a percent sign.
std::string run_line(const std::string& flags) {
  std::string line = "// RUN: tensorcheck verify %s";
  for (const char c : flags) line += c == '%' ? "%%" : std::string(1, c == '\n' ? ';' : c);
  return line + "\n";
}

std::string replay_command(const std::string& file, const std::string& flags) {
  return shell_quote(invoked_program()) + " verify " + shell_quote(as_operand(file)) + flags;
}

/// The first pass that `fault` is filed under, or "".
std::string pass_among(const std::vector<Stage>& stages, const KnownFault& fault) {
  for (const Stage& stage : stages) {
    if (matches(fault.implementation, stage.pass)) return stage.pass;
  }
  return "";
}

std::string explanation(const Finding& finding) {
  std::string text = name(finding.verdict);
  if (!finding.implementation.empty()) text += " after " + finding.implementation;
  if (const std::optional<Mismatch>& wrong = finding.mismatch) {
    text +=
        fmt::format(": {} has {} where {} is right", wrong->tensor, wrong->actual, wrong->expected);
  }
  return text + "\n" + finding.description + finding.detail;
}

}  // namespace

ProgramTriage::ProgramTriage(const TrialRunner& runner, const CampaignOptions& options,
                             Result& result, std::optional<Constraint> constraint)
    : runner_(&runner),
      options_(&options),
      result_(&result),
      constraint_(std::move(constraint)),
      stages_(stages_of(runner.command())) {}

bool ProgramTriage::replay(const KnownFault& fault) {
  const Source saved = read_source(fault.case_file);
  const Module before(saved);
  const std::vector<Function> functions = functions_of(before);
  if (functions.empty()) throw InputError(fault.case_file + ": it has no function");
  // Waiting for a hang would cost every campaign its time limit.
  std::optional<Module> after;
  const OptimizerRun run = fault.verdict == name(Verdict::hang)
                               ? OptimizerRun{.failure = Verdict::hang}
                               : run_and_parse(runner_->optimizer(options_->timeout), saved, after);
  FunctionOutcome outcome = run.failure ? failure(functions[0], *run.failure, run.detail)
                                        : compare_modules(before, *after, {})[0];
  const bool fails =
      outcome.status == Status::failed && matches(fault.verdict, name(outcome.finding.verdict));
  // The same rewrite is as wrong as it was, whether or not these inputs show it.
  const bool shown = fault.outcome.empty()
                         ? fails && all_hold(fault.symptoms, symptoms_of(outcome.finding))
                         : fault.outcome == function_digest(run.text, functions[0].name());
  if (!shown && !fault.flaky) return false;
  if (!fails)
    outcome =
        failure(functions[0], find_named<Verdict>(fault.verdict).value_or(Verdict::wrong), "");
  if (run.failure)
    mark_extensions(outcome, draw_instances(functions[0], functions[0].signature(), 0, 1)[0]);
  causes_.add_known(fault, run.failure.has_value());
  Finding& finding = saved_findings_[fault.id] = outcome.finding;
  finding.function.clear();
  finding.implementation = stages_.size() == 1 ? stages_[0].pass : pass_among(stages_, fault);
  finding.known_fault = fault.id;
  finding.case_file = fault.case_file;
  finding.description = functions[0].text() + "\n" + finding.description;
  finding.replay =
      replay_command(fault.case_file, " --optimizer " + shell_quote(runner_->command()));
  return true;
}

void ProgramTriage::replay_known_faults(const Identity& identity) {
  identity_ = identity;
  const KnownFaults known(options_->known_faults, identity.subject, identity.version);
  for (const KnownFault& fault : known.all()) {
    // An earlier pass may rewrite the saved case before the faulty one sees it.
    const bool expected = fault.implementation.empty() ||
                          (!stages_.empty() && matches(fault.implementation, stages_[0].pass));
    if (!replay(fault) && expected) result_->stale_faults.push_back(fault.id);
  }
  start_ = Clock::now();
}

std::vector<KnownFault> ProgramTriage::suspects(const Program& program, const Trial& trial) const {
  return causes_.suspects(trial.outcome.finding, folded_features_of(program));
}

ProgramTriage::Witness ProgramTriage::attributed(Witness witness) const {
  std::set<std::string> seen{program_text(witness.test.program)};
  for (auto faults = suspects(witness.test.program, witness.trial); !faults.empty();
       faults = suspects(witness.test.program, witness.trial)) {
    std::vector<ProgramCase> controls;
    for (Program& control : controls_for(witness.test.program, faults[0], options_->dtypes)) {
      if (!spoils_batch(witness, control) && !seen.contains(program_text(control)))
        controls.push_back({std::move(control), witness.test.seed});
    }
    // Since none should fail, they all go in one call.
    std::optional<Witness> failed;
    runner_->run(controls, shrinking_effort, [&](Int i, Trial trial) {
      if (is_alike(witness, controls[i], trial)) failed = {controls[i], std::move(trial)};
      return !failed;
    });
    if (!failed) {
      witness.fault = faults[0].id;
      break;
    }
    witness = *std::move(failed);
    seen.insert(program_text(witness.test.program));
  }
  return witness;
}

std::optional<Int> ProgramTriage::group_of(const Witness& witness) {
  if (witness.fault.empty())
    return causes_.finding(witness.trial.verdict(), folded_features_of(witness.test.program));
  std::vector<Finding>& findings = result_->findings;
  const Int group =
      std::ranges::find(findings, witness.fault, &Finding::known_fault) - findings.begin();
  if (group < std::ssize(findings)) return group;
  if (options_->strict) return std::nullopt;
  findings.emplace_back(saved_findings_.at(witness.fault)).count = 0;
  return group;
}

bool ProgramTriage::has_group(const ProgramCase& failed, const Trial& trial) const {
  const auto is_found = [&](const KnownFault& fault) {
    return std::ranges::count(result_->findings, fault.id, &Finding::known_fault) > 0;
  };
  return std::ranges::any_of(suspects(failed.program, trial), is_found) ||
         causes_.finding(trial.verdict(), folded_features_of(failed.program));
}

std::optional<std::string> ProgramTriage::reason_to_refuse(const ProgramCase& test,
                                                           const Trial& trial) const {
  if (!trial.stopped || trial.verdict() != Verdict::invalid) return std::nullopt;
  const auto cause = [](const std::string& detail) {
    const std::size_t at = detail.find("error: ");
    return split(at == std::string::npos ? detail : detail.substr(at + 7), '\n')[0];
  };
  const std::optional<Optimizer> reader = runner_->optimizer(options_->timeout).without_passes();
  const auto declined = [&] {
    return runner_->optimizer(options_->timeout)
        .reason_to_decline({program_text(test.program)}, trial.outcome.finding.detail);
  };
  if (!reader) return declined();
  const OptimizerRun read = reader->run({program_text(test.program)});
  if (read.failure == Verdict::invalid)
    return "the optimizer cannot read it: " + cause(read.detail);
  if (runner_->command().find("tosa-validate") != std::string::npos &&
      first_breaking_pass({test, trial}, campaign_effort) == "tosa-validate")
    return "tosa-validate refuses it: " + cause(trial.outcome.finding.detail);
  return declined();
}

bool ProgramTriage::spoils_batch(const Witness& witness, const Program& variant) const {
  return !witness.trial.stopped && causes_.may_stop_optimizer(variant) &&
         !causes_.may_stop_optimizer(witness.test.program);
}

bool ProgramTriage::is_alike(const Witness& witness, const ProgramCase& variant,
                             const Trial& trial) const {
  return trial.failed() && trial.verdict() == witness.trial.verdict() &&
         (trial.defined || !witness.trial.defined) &&
         (!constraint_ || constraint_->keeps(variant, shrinking_effort));
}

std::vector<ProgramCase> ProgramTriage::variants_of(const Witness& witness, Simpler simpler,
                                                    const std::set<std::string>& seen) const {
  const auto known_id = [&](const Program& program) {
    const std::vector<KnownFault> faults = suspects(program, witness.trial);
    return faults.empty() ? "" : faults[0].id;
  };
  const Program& parent = witness.test.program;
  const std::string id = known_id(parent);
  std::vector<ProgramCase> variants;
  std::vector<ProgramCase> last_resorts;
  for (Program& variant : simpler(parent)) {
    if (spoils_batch(witness, variant) || seen.contains(program_text(variant))) continue;
    // Dropping operations may lay a known fault bare, if no smaller program fails without it. Other
    // steps could only slip into one.
    if (known_id(variant) == id) {
      variants.push_back({std::move(variant), witness.test.seed});
    } else if (operation_count(variant) < operation_count(parent)) {
      last_resorts.push_back({std::move(variant), witness.test.seed});
    }
  }
  std::ranges::move(last_resorts, std::back_inserter(variants));
  return variants;
}

std::optional<ProgramTriage::Witness> ProgramTriage::first_alike(
    const Witness& witness, std::span<const ProgramCase> variants, Clock::time_point deadline,
    std::set<std::string>& seen) const {
  const Trial& model = witness.trial;
  // One call judges all variants, unless some of them stop it. Then the first are tried first.
  const std::size_t growth = model.verdict() == Verdict::hang ? 1 : 6;
  std::size_t most = model.stopped ? 1 : variants.size();
  std::optional<Witness> found;
  for (; !variants.empty() && !found && Clock::now() < deadline; most *= growth) {
    const auto sent = variants.first(std::min(most, variants.size()));
    runner_->run(sent, shrinking_effort, [&](Int i, Trial trial) {
      seen.insert(program_text(sent[i].program));
      if (is_alike(witness, sent[i], trial)) found = {sent[i], std::move(trial)};
      return !found && Clock::now() < deadline;
    });
    variants = variants.subspan(sent.size());
  }
  return found;
}

ProgramTriage::Witness ProgramTriage::shrunk(Witness witness, Simpler simpler,
                                             Clock::time_point deadline) const {
  // RapidCheck asks about one variant at a time, so the answers for all of them are found ahead.
  std::set<std::string> seen{program_text(witness.test.program)};
  const auto look_ahead = [&] {
    return first_alike(witness, variants_of(witness, simpler, seen), deadline, seen);
  };
  std::optional<Witness> next = look_ahead();
  const std::function<bool(const Program&)> fails = [&](const Program& variant) {
    if (!next || variant != next->test.program) return false;
    witness = *std::move(next);
    next = look_ahead();
    return true;
  };
  if (next) shrink(witness.test.program, simpler, fails, Seconds::max());
  return witness;
}

std::string ProgramTriage::first_breaking_pass(const Witness& witness, const Effort& effort) const {
  for (const Stage& stage : stages_) {
    if (&stage == &stages_.back()) return stage.pass;
    const Trial trial = runner_->with_command(stage.command).run_alone(witness.test, effort);
    if (trial.failed()) return stage.pass;
  }
  return "";
}

std::string ProgramTriage::replay_flags(Verdict verdict, std::uint64_t seed,
                                        const Effort& effort) const {
  std::string flags = " --optimizer " + shell_quote(runner_->command());
  if (verdict == Verdict::wrong) flags += fmt::format(" --seed {} --cases {}", seed, effort.inputs);
  for (const ValueFamily family : options_->values) flags += " --values " + name(family);
  if (options_->assume_finite) flags += " --assume-finite";
  flags += narrowing_flag(options_->narrows_to);
  if (verdict == Verdict::hang) flags += fmt::format(" --timeout {:g}s", options_->timeout.count());
  return flags;
}

Int ProgramTriage::report(const Witness& witness, const Effort& effort, bool reproduced) {
  const Program& program = witness.test.program;
  const Features features = folded_features_of(program);
  Finding finding = witness.trial.outcome.finding;
  finding.function.clear();
  finding.ops = witness.trial.ops;
  finding.implementation = first_breaking_pass(witness, {effort.inputs});
  finding.known_fault = witness.fault;
  std::vector<Finding>& findings = result_->findings;
  const Int same =
      std::ranges::find(findings, finding.known_fault, &Finding::known_fault) - findings.begin();
  if (finding.known() && same < std::ssize(findings)) return same;

  finding.features = features;
  if (!finding.known() && !constraint_) {
    finding.draft = draft_for(finding, features, identity_.subject, identity_.version);
    if (finding.verdict == Verdict::wrong && reproduced)
      finding.draft->outcome =
          function_digest(witness.trial.output, witness.trial.outcome.function);
  }
  finding.count = 0;
  finding.reruns = 1;
  finding.reproduced = reproduced ? 1 : 0;
  const std::string text = program_text(program);
  const std::string flags = replay_flags(finding.verdict, witness.test.seed, effort);
  std::string file = run_line(flags) + commented(explanation(finding)) + "\n" + text;
  if (!witness.trial.output.empty())
    file += "\n" + commented("The optimizer wrote:\n" + witness.trial.output);
  finding.description = text + finding.description;
  finding.case_file = options_->destination.directory /
                      fmt::format("{}-{}.mlir", finding.ops.back().substr(5), short_hash(file));
  finding.replay = replay_command(finding.case_file, flags);
  try_writing(*result_, [&] { write_file(finding.case_file, file); });
  if (constraint_) constraint_->amend(witness.test, finding);
  findings.push_back(std::move(finding));
  return std::ssize(findings) - 1;
}

std::optional<Int> ProgramTriage::investigate(Witness& witness) {
  const Witness original = witness;
  const Verdict verdict = witness.trial.verdict();
  const bool late = options_->schedule.time && Clock::now() - start_ > *options_->schedule.time;
  const Seconds limit = late ? std::min(overtime, options_->shrink_time) : options_->shrink_time;
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(limit);

  witness = attributed(shrunk(witness, fewer_operations, deadline));
  const Features outline = folded_features_of(witness.test.program);
  if (const std::optional<Int> group = group_of(witness)) return group;
  witness = attributed(shrunk(witness, simpler_programs, deadline));
  const Features core = folded_features_of(witness.test.program);
  std::optional<Int> group = group_of(witness);
  if (!group && witness.fault.empty()) group = causes_.kindred_finding(verdict, core);

  for (const auto& [candidate, inputs] :
       {std::pair{witness, shrinking_effort.inputs}, {original, campaign_effort.inputs}}) {
    if (group) break;
    const Effort effort{.inputs = inputs, .thorough = true};
    witness = {candidate.test, runner_->run_alone(candidate.test, effort), candidate.fault};
    if (verdict == Verdict::hang && witness.trial.failed() && witness.trial.verdict() != verdict) {
      // It was only slow to fail in another way.
      witness = attributed({witness.test, witness.trial});
      group = group_of(witness);
      return group ? group : investigate(witness);
    }
    if (witness.trial.failed() && !reason_to_refuse(witness.test, witness.trial) &&
        (!constraint_ || constraint_->confirms(witness.test, effort)))
      group = report(witness, effort, true);
  }
  // A call that was only slow, or that the user ended, is no failure; any other is a flaky one.
  if (!group && (verdict == Verdict::hang || interrupted() || constraint_)) return std::nullopt;
  if (!group) return report(original, campaign_effort, false);
  if (!result_->findings[*group].known()) {
    causes_.add_pattern(verdict, core, *group, original.trial.stopped);
    causes_.add_pattern(verdict, outline, *group, original.trial.stopped);
  }
  return group;
}

FunctionOutcome ProgramTriage::record(const ProgramCase& failed, const Trial& trial) {
  std::set<Int> counted;
  return record(failed, trial, counted);
}

FunctionOutcome ProgramTriage::record(const ProgramCase& failed, const Trial& trial,
                                      std::set<Int>& counted) {
  const Witness shown = attributed({failed, trial});
  Witness witness = shown;
  std::optional<Int> group = group_of(witness);
  if (!group) {
    if (const std::optional<std::string> reason = reason_to_refuse(failed, trial))
      return {.status = Status::unsupported, .reason = *reason};
    group = investigate(witness);
  }
  if (!group && constraint_) return {.status = Status::undetermined};
  if (!group) return witness.trial.outcome;
  if (std::optional<FaultDraft>& draft = result_->findings[*group].draft) {
    draft->widen(
        draft_for(shown.trial.outcome.finding, folded_features_of(shown.test.program), "", ""));
  }
  if (counted.insert(*group).second) ++result_->findings[*group].count;
  return trial.outcome;
}

void ProgramTriage::record(const JointFailure& failure) {
  if (joint_finding_) {
    ++result_->findings[*joint_finding_].count;
    return;
  }
  joint_finding_ = std::ssize(result_->findings);
  Finding& finding = result_->findings.emplace_back(Finding{
      .verdict = failure.verdict,
      .detail = failure.detail + "\nit fails only on several functions together",
      .case_file =
          options_->destination.directory / ("module-" + short_hash(failure.text) + ".mlir")});
  const std::string flags = replay_flags(failure.verdict, 0, campaign_effort);
  finding.replay = replay_command(finding.case_file, flags);
  const std::string file = run_line(flags) + commented(explanation(finding)) + "\n" + failure.text;
  try_writing(*result_, [&] { write_file(finding.case_file, file); });
}

void ProgramTriage::recall(const Memory& memory) {
  const auto checked = [&](Int finding) {
    if (finding < 0 || finding >= std::ssize(result_->findings))
      throw InputError(fmt::format("/state: there is no finding {}", finding));
    return finding;
  };
  for (const auto& [verdict, features, finding, stops] : memory.patterns)
    causes_.add_pattern(verdict, features, checked(finding), stops);
  if (memory.joint_finding) joint_finding_ = checked(*memory.joint_finding);
}

}  // namespace tensorcheck::programs
