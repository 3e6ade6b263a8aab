#include "properties/programs/case_files.h"

#include <fmt/core.h>

#include "properties/programs/batches.h"
#include "properties/programs/dialect.h"
#include "properties/programs/printer.h"
#include "properties/verify/replay_command.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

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

std::string explanation(const Finding& finding) {
  std::string text = name(finding.verdict);
  if (!finding.implementation.empty()) text += " after " + finding.implementation;
  if (const std::optional<Mismatch>& wrong = finding.mismatch) {
    text +=
        fmt::format(": {} has {} where {} is right", wrong->tensor, wrong->actual, wrong->expected);
  }
  return text + "\n" + finding.shown.description + finding.detail;
}

/// What `verify` needs to find the same failure.
std::string replay_flags(const std::string& optimizer, Verdict verdict, std::uint64_t seed,
                         const Effort& effort, const CampaignOptions& options) {
  std::string flags = " --optimizer " + shell_quote(optimizer);
  if (verdict == Verdict::wrong) flags += fmt::format(" --seed {} --cases {}", seed, effort.inputs);
  return flags + judging_flags(verdict, options);
}

std::string lit_test(const Finding& finding, const std::string& flags, const std::string& text) {
  return run_line(flags) + commented(explanation(finding)) + "\n" + text;
}

void save_as(const std::string& stem, const std::string& content, const std::string& flags,
             Finding& finding, Ledger& ledger) {
  finding.shown.case_file = ledger.options().destination.directory / (stem + ".mlir");
  finding.shown.replay = verify_command(finding.shown.case_file, flags);
  ledger.save(finding.shown.case_file, content);
}

}  // namespace

void save_program(Finding& finding, const ProgramCase& test, const Trial& trial,
                  const Effort& effort, const TrialRunner& runner, Ledger& ledger) {
  const std::string text = program_text(test.program);
  CampaignOptions options = ledger.options();
  options.assume_finite = runner.compare_options(test, effort).assume_finite;
  const std::string flags =
      replay_flags(runner.command(), finding.verdict, test.seed, effort, options);
  std::string content = lit_test(finding, flags, text);
  finding.shown.description = text + finding.shown.description;
  if (test.program.pattern != nullptr) {
    const std::string directory =
        fmt::format("{}-{}", test.program.dialect->name, short_hash(content));
    save_as(directory + "/before", trial.backend().empty() ? content : text, flags, finding,
            ledger);
    if (!trial.output.empty())
      ledger.save(options.destination.directory / directory / "after.mlir", trial.output);
    if (trial.backend().empty()) return;
    finding.shown.replay = fmt::format(
        "{} run {} --backend {} --check --seed {}", shell_quote(invoked_program()),
        shell_quote(as_operand(finding.shown.case_file)), shell_quote(runner.backend()), test.seed);
    return;
  }
  if (!trial.output.empty()) content += "\n" + commented("The optimizer wrote:\n" + trial.output);
  const std::string op = finding.ops.empty() ? "function" : finding.ops.back();
  save_as(op.substr(op.find('.') + 1) + "-" + short_hash(content), content, flags, finding, ledger);
}

void save_module(Finding& finding, const std::string& text, const std::string& optimizer,
                 Ledger& ledger) {
  const std::string flags =
      replay_flags(optimizer, finding.verdict, 0, campaign_effort, ledger.options());
  save_as("module-" + short_hash(text), lit_test(finding, flags, text), flags, finding, ledger);
}

}  // namespace tensorcheck::programs
