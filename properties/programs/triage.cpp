#include "properties/programs/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/campaign/shrink.h"
#include "properties/programs/features.h"
#include "properties/programs/printer.h"
#include "properties/programs/shrinker.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

/// More inputs than in the campaign, so that a smaller program seldom passes by luck.
constexpr Effort shrinking_effort{.inputs = 24};
/// Once a campaign's time is up, a finding still gets this long to shrink.
constexpr Seconds overtime{2};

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
                             Result& result)
    : runner_(&runner),
      options_(&options),
      result_(&result),
      stages_(stages_of(runner.command())) {}

std::optional<Finding> ProgramTriage::replayed(const KnownFault& fault) const {
  const Source saved = read_source(fault.case_file);
  const Module before(saved);
  const std::vector<Function> functions = functions_of(before);
  if (functions.empty()) throw InputError(fault.case_file + ": it has no function");
  // Waiting for a hang would cost every campaign its time limit.
  const OptimizerRun run = fault.verdict == name(Verdict::hang)
                               ? OptimizerRun{.failure = Verdict::hang}
                               : runner_->optimizer(options_->timeout).run(saved);
  const FunctionOutcome outcome = run.failure ? failure(functions[0], *run.failure, run.detail)
                                              : compare_programs(saved, {run.text}, {})[0];
  if (outcome.status != Status::failed) return std::nullopt;
  Finding finding = outcome.finding;
  finding.function.clear();
  finding.implementation = fault.implementation;
  finding.known_fault = fault.id;
  finding.case_file = fault.case_file;
  finding.description = functions[0].text() + "\n" + finding.description;
  finding.replay =
      replay_command(fault.case_file, " --optimizer " + shell_quote(runner_->command()));
  return finding;
}

void ProgramTriage::replay_known_faults(const Identity& identity) {
  const KnownFaults known(options_->known_faults, identity.subject, identity.version);
  for (const KnownFault& fault : known.all()) {
    const auto runs = [&](const Stage& stage) { return matches(fault.implementation, stage.pass); };
    if (!fault.implementation.empty() && std::ranges::none_of(stages_, runs)) continue;
    if (std::optional<Finding> finding = replayed(fault)) {
      causes_.add_known(fault);
      saved_findings_.emplace(fault.id, *std::move(finding));
    } else {
      result_->stale_faults.push_back(fault.id);
    }
  }
  start_ = Clock::now();
}

std::optional<Int> ProgramTriage::group_of(Verdict verdict, const Features& features) {
  const std::optional<KnownFault> fault = causes_.known(verdict, features);
  if (!fault) return causes_.finding(verdict, features);
  std::vector<Finding>& findings = result_->findings;
  const Int group =
      std::ranges::find(findings, fault->id, &Finding::known_fault) - findings.begin();
  if (group < std::ssize(findings)) return group;
  if (options_->strict) return causes_.finding(verdict, features);
  findings.emplace_back(saved_findings_.at(fault->id)).count = 0;
  return group;
}

/// A refusal is no finding if the tool refuses without its passes too, or if a pass that is there
/// to refuse programs does.
std::optional<std::string> ProgramTriage::reason_to_refuse(const Witness& witness) const {
  if (!witness.trial.stopped || witness.trial.verdict() != Verdict::invalid) return std::nullopt;
  const auto cause = [](const std::string& detail) {
    const std::size_t at = detail.find("error: ");
    return split(at == std::string::npos ? detail : detail.substr(at + 7), '\n')[0];
  };
  const std::optional<Optimizer> reader = runner_->optimizer(options_->timeout).without_passes();
  if (!reader) return std::nullopt;
  const OptimizerRun read = reader->run({program_text(witness.test.program)});
  if (read.failure == Verdict::invalid)
    return "the optimizer cannot read it: " + cause(read.detail);
  if (runner_->command().find("tosa-validate") != std::string::npos &&
      first_breaking_pass(witness, campaign_effort) == "tosa-validate")
    return "tosa-validate refuses it: " + cause(witness.trial.outcome.finding.detail);
  return std::nullopt;
}

ProgramTriage::Witness ProgramTriage::shrunk(Witness witness,
                                             std::vector<Program> (*simpler)(const Program&),
                                             Clock::time_point deadline) const {
  const Verdict verdict = witness.trial.verdict();
  const auto known_id = [&](const Program& program) {
    return causes_.known(verdict, folded_features_of(program)).value_or(KnownFault()).id;
  };
  std::set<std::string> seen{program_text(witness.test.program)};
  // Sends the variants of the witness many at a time, until one fails as it does.
  const auto next_witness = [&]() -> std::optional<Witness> {
    const Program& parent = witness.test.program;
    const std::string id = known_id(parent);
    std::vector<ProgramCase> variants;
    for (Program& variant : simpler(parent)) {
      // Dropping operations may lay a known fault bare. Other steps could only slip into one.
      if (seen.contains(program_text(variant)) ||
          (operation_count(variant) == operation_count(parent) && known_id(variant) != id))
        continue;
      variants.push_back({std::move(variant), witness.test.seed});
    }
    std::optional<Witness> found;
    std::span<const ProgramCase> left = variants;
    std::size_t most = witness.trial.stopped ? 1 : left.size();
    for (; !left.empty() && !found && Clock::now() < deadline;
         most *= verdict == Verdict::hang ? 1 : 2) {
      const auto sent = left.first(std::min(most, left.size()));
      runner_->run(sent, shrinking_effort, [&](Int i, Trial trial) {
        seen.insert(program_text(sent[i].program));
        if (trial.failed() && trial.verdict() == verdict && trial.defined >= witness.trial.defined)
          found = {sent[i], std::move(trial)};
        return !found && Clock::now() < deadline;
      });
      left = left.subspan(sent.size());
    }
    return found;
  };
  std::optional<Witness> next = next_witness();
  const std::function<bool(const Program&)> fails = [&](const Program& variant) {
    if (!next || variant != next->test.program) return false;
    witness = *std::move(next);
    next = next_witness();
    return true;
  };
  shrink(witness.test.program, simpler, fails, deadline - Clock::now() + overtime);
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
  finding.known_fault =
      causes_.known(finding.verdict, features, finding.implementation).value_or(KnownFault()).id;
  std::vector<Finding>& findings = result_->findings;
  const Int same =
      std::ranges::find(findings, finding.known_fault, &Finding::known_fault) - findings.begin();
  if (finding.known() && same < std::ssize(findings)) return same;

  finding.features = features;
  finding.count = 0;
  finding.reruns = 1;
  finding.reproduced = reproduced ? 1 : 0;
  const std::string text = program_text(program);
  const std::string flags = replay_flags(finding.verdict, witness.test.seed, effort);
  std::string file = run_line(flags) + commented(explanation(finding)) + "\n" + text;
  if (!witness.trial.output.empty())
    file += "\n" + commented("The optimizer wrote:\n" + witness.trial.output);
  finding.description = text + finding.description;
  finding.case_file = options_->destination.folder /
                      fmt::format("{}-{}.mlir", finding.ops.back().substr(5), short_hash(file));
  finding.replay = replay_command(finding.case_file, flags);
  write_file(finding.case_file, file);
  findings.push_back(std::move(finding));
  return std::ssize(findings) - 1;
}

std::optional<Int> ProgramTriage::investigate(Witness& witness) {
  const Witness original = witness;
  const Verdict verdict = witness.trial.verdict();
  const bool late = options_->schedule.time && Clock::now() - start_ > *options_->schedule.time;
  const Seconds limit = late ? std::min(overtime, options_->shrink_time) : options_->shrink_time;
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(limit);

  witness = shrunk(witness, fewer_operations, deadline);
  const Features outline = folded_features_of(witness.test.program);
  if (const std::optional<Int> group = group_of(verdict, outline)) return group;
  witness = shrunk(witness, simpler_programs, deadline);
  const Features core = folded_features_of(witness.test.program);
  std::optional<Int> group = group_of(verdict, core);
  if (!group && !causes_.known(verdict, core)) group = causes_.kindred_finding(verdict, core);

  for (const auto& [candidate, inputs] :
       {std::pair{witness, shrinking_effort.inputs}, {original, campaign_effort.inputs}}) {
    if (group) break;
    const Effort effort{.inputs = inputs, .thorough = true};
    witness = {candidate.test, runner_->run_alone(candidate.test, effort)};
    if (witness.trial.failed() && !reason_to_refuse(witness)) group = report(witness, effort, true);
  }
  // A call that was only slow, or that the user ended, is no failure; any other is a flaky one.
  if (!group && (verdict == Verdict::hang || interrupted())) return std::nullopt;
  if (!group) return report(original, campaign_effort, false);
  if (!result_->findings[*group].known()) {
    causes_.add_pattern(verdict, core, *group);
    causes_.add_pattern(verdict, outline, *group);
  }
  return group;
}

FunctionOutcome ProgramTriage::record(const ProgramCase& failed, const Trial& trial) {
  Witness witness{failed, trial};
  std::optional<Int> group = group_of(trial.verdict(), folded_features_of(failed.program));
  if (!group) {
    if (const std::optional<std::string> reason = reason_to_refuse(witness))
      return {.status = Status::unsupported, .reason = *reason};
    group = investigate(witness);
  }
  if (!group) return witness.trial.outcome;
  ++result_->findings[*group].count;
  return trial.outcome;
}

void ProgramTriage::record(const JointFailure& failure) {
  if (joint_finding_) {
    ++result_->findings[*joint_finding_].count;
    return;
  }
  joint_finding_ = std::ssize(result_->findings);
  Finding& finding = result_->findings.emplace_back(
      Finding{.verdict = failure.verdict,
              .detail = failure.detail + "\nit fails only on several functions together",
              .case_file =
                  options_->destination.folder / ("module-" + short_hash(failure.text) + ".mlir")});
  const std::string flags = replay_flags(failure.verdict, 0, campaign_effort);
  finding.replay = replay_command(finding.case_file, flags);
  write_file(finding.case_file,
             run_line(flags) + commented(explanation(finding)) + "\n" + failure.text);
}

}  // namespace tensorcheck::programs
