// The options of `report`.

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/report_flags.h"
#include "properties/kernels/features.h"
#include "reports/merge.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

struct MergeFlags {
  std::vector<std::string> files;
  ReportFlags reports;
  bool strict = false;
};

ExitStatus run(const MergeFlags& flags) {
  const Destination destination =
      flags.reports.destination({.directory = "", .always_fills_directory = true});
  std::vector<SavedResult> parts;
  std::vector<std::string> errors;
  for (const std::string& file : flags.files) {
    try {
      parts.push_back(read_result(file));
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  if (parts.empty()) throw InputError(join(errors, "\n"));
  Result merged = merge(std::move(parts), stored_cause);
  merged.input_errors.insert(merged.input_errors.end(), errors.begin(), errors.end());
  merged.strict = merged.strict || flags.strict;
  return publish(std::move(merged), destination);
}

}  // namespace

Action declare_report(CLI::App& command) {
  const auto flags = std::make_shared<MergeFlags>();
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command
      .add_option(
          "results", flags->files,
          "Results as JSON, checkpoints, or directories that hold either; - is standard input")
      ->required()
      ->take_all();
  command.add_flag("--strict", flags->strict, "Known faults fail the run too");
  flags->reports.declare(command, "Directory for the merged result and all its reports");
  return [flags] { return run(*flags); };
}

}  // namespace tensorcheck
