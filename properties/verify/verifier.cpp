#include "properties/verify/verifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/verify/npy.h"
#include "properties/verify/replay_command.h"
#include "properties/verify/run_program.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

std::optional<Optimizer> optimizer_of(const VerifyOptions& options) {
  if (!options.after.empty()) return std::nullopt;
  return Optimizer(options.optimizer, options.campaign.timeout, options.campaign.assume_finite);
}

void save_programs(const std::filesystem::path& directory, const std::string& before,
                   const std::string& after) {
  write_file(directory / "before.mlir", before);
  if (!after.empty()) write_file(directory / "after.mlir", after);
}

Finding described(const VerifiedFunction& failed) {
  constexpr std::ptrdiff_t most_lines_shown = 20;
  Finding finding = failed.outcome.finding;
  const bool brief = std::ranges::count(failed.function_text, '\n') <= most_lines_shown;
  finding.shown.description.insert(
      0, failed.place + "\n" + (brief ? failed.function_text + "\n" : ""));
  if (!brief) {
    std::ranges::sort(finding.ops);
    finding.ops.erase(std::ranges::unique(finding.ops).begin(), finding.ops.end());
  }
  if (std::ranges::count(finding.features, "non-finite") > 0) {
    if (!finding.detail.empty()) finding.detail += '\n';
    finding.detail += "one side is NaN or infinite, which --assume-finite leaves out";
  }
  return finding;
}

}  // namespace

Verifier::Verifier(const VerifyOptions& options, const std::string& subject)
    : options_(options),
      compare_{.seed = options.campaign.seed,
               .cases = options.cases,
               .values = options.campaign.values,
               .assume_finite = options.campaign.assume_finite,
               .narrows_to = narrowing_of(options.optimizer, options.campaign.narrows_to),
               .proof_limit = options.campaign.proof_limit},
      optimizer_(optimizer_of(options)),
      evidence_(options.campaign.known_faults, subject, optimizer_ ? &*optimizer_ : nullptr),
      parsed_(options.campaign.schedule.jobs) {}

ModuleRewrite& Verifier::rewrite_of(const GivenModule& module, Int job, Int round) {
  Parsed& parsed = parsed_[job][round];
  if (parsed.module == &module) return *parsed.rewrite;
  parsed.rewrite.reset();
  {
    const std::scoped_lock lock(mutex_);
    std::weak_ptr<WholeRun>& shared = whole_runs_[{&module, round}];
    parsed.whole = shared.lock();
    if (!parsed.whole) shared = parsed.whole = std::make_shared<WholeRun>();
  }
  parsed.rewrite.emplace(module, optimizer_ ? &*optimizer_ : nullptr, *parsed.whole, options_,
                         compare_);
  parsed.module = &module;
  return *parsed.rewrite;
}

VerifiedFunction Verifier::verify(const GivenFunction& given, Int job, Int round) {
  if (given.refusal) return {*given.refusal, given.place};
  return rewrite_of(*given.module, job, round).verify(given.position);
}

std::optional<VerifiedFunction> Verifier::joint_failure(const GivenFunction& given, Int job,
                                                        Int round) {
  if (given.refusal || !options_.function.empty() || given.position + 1 != given.module->functions)
    return std::nullopt;
  return rewrite_of(*given.module, job, round).joint_failure();
}

std::filesystem::path Verifier::saved_module(const GivenModule& module, Ledger& ledger) {
  std::filesystem::path& directory = saved_modules_[&module];
  if (directory.empty()) {
    const std::string after = module.after ? module.after->text : "";
    directory = options_.campaign.destination.directory /
                ("module-" + short_hash(module.before.text + after));
    ledger.try_writing([&] { save_programs(directory, module.before.text, after); });
  }
  return directory;
}

std::string Verifier::replay_command(const std::filesystem::path& directory,
                                     const VerifiedFunction& failed) const {
  const Finding& finding = failed.outcome.finding;
  std::string flags = optimizer_ ? " --optimizer " + shell_quote(options_.optimizer)
                                 : " " + shell_quote(as_operand(directory / "after.mlir"));
  if (!failed.needs_whole_module) flags += " --function=" + shell_quote(finding.function);
  flags += fmt::format(" --seed {}", options_.campaign.seed);
  if (options_.cases) flags += fmt::format(" --cases {}", *options_.cases);
  flags += judging_flags(finding.verdict, options_.campaign);
  if (options_.draw_weights && finding.verdict == Verdict::wrong) flags += " --draw-weights";
  return verify_command(directory / "before.mlir", flags);
}

Finding Verifier::finding_for(const VerifiedFunction& failed, Ledger& ledger) {
  Finding finding = described(failed);
  const std::filesystem::path directory =
      options_.campaign.destination.directory /
      (file_stem(finding.function) + "-" + short_hash(failed.place + failed.before + failed.after));
  ledger.try_writing([&] {
    save_programs(directory, failed.before, failed.after);
    for (std::size_t i = 0; i < failed.outcome.inputs.size(); ++i)
      write_file(directory / fmt::format("arg{}.npy", i), encode_npy(failed.outcome.inputs[i]));
  });
  finding.shown.case_file = directory / "before.mlir";
  // The optimizer may treat a function otherwise once it stands alone.
  finding.shown.replay = replay_command(
      failed.cut_from != nullptr ? saved_module(*failed.cut_from, ledger) : directory, failed);
  evidence_.attribute_given({finding.function, failed.before, failed.after}, finding,
                            [this](const Function& before, const Function* after) {
                              return compare_functions(before, after, compare_);
                            });
  return finding;
}

void UnchangedFunctions::add(const std::string& file, const VerifiedFunction& one) {
  if (one.changed.has_value() || one.failed()) ++compared_[file];
  if (!one.changed.value_or(true)) ++unchanged_[file];
}

std::vector<std::string> UnchangedFunctions::notes(const std::string& rewriter) const {
  std::vector<std::string> notes;
  for (const auto& [file, compared] : compared_) {
    if (!unchanged_.contains(file)) continue;
    const Int unchanged = unchanged_.at(file);
    notes.push_back(unchanged == compared
                        ? fmt::format("{} changed nothing in {}", rewriter, file)
                        : fmt::format("{} of the {} functions of {} are left as they were",
                                      unchanged, compared, file));
  }
  return notes;
}

std::string reason_with_place(const VerifiedFunction& one) {
  const FunctionOutcome& outcome = one.outcome;
  const std::string who = outcome.function.empty() ? one.place : "@" + outcome.function;
  const bool has_place = outcome.reason.starts_with(one.place.substr(0, one.place.find(':') + 1));
  return fmt::format("{}{}: {}", who, has_place ? "" : " (" + one.place + ")", outcome.reason);
}

}  // namespace tensorcheck
