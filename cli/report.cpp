// The options of `report`.

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/report_flags.h"
#include "properties/campaign/checkpoint.h"
#include "properties/kernels/features.h"
#include "reports/merge.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

struct MergeFlags {
  std::vector<std::string> files;
  ReportFlags reports;
  bool strict = false;
};

SavedResult read_result(std::filesystem::path path) {
  std::error_code unreadable;
  if (path != "-" && std::filesystem::is_directory(path, unreadable)) {
    const std::filesystem::path finished = path / "result.json";
    path = exists(finished, unreadable) ? finished : newest_checkpoint_in(path).value_or(finished);
  }
  if (path.extension() == checkpoint_extension) return {path, partial_result(path)};
  const std::string shown = path == "-" ? "<stdin>" : path.string();
  return {shown, result_from_json(read_text(path), shown)};
}

ExitStatus run(const MergeFlags& flags) {
  const Destination destination =
      flags.reports.destination({.folder = "", .always_fills_folder = true});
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
  Result merged = merge(std::move(parts), has_same_cause);
  merged.input_errors.insert(merged.input_errors.end(), errors.begin(), errors.end());
  merged.strict = merged.strict || flags.strict;
  return publish(std::move(merged), destination);
}

}  // namespace

Action declare_report(CLI::App& command) {
  const auto flags = std::make_shared<MergeFlags>();
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command
      .add_option("results", flags->files,
                  "Results as JSON, checkpoints, or folders that hold either; - is standard input")
      ->required()
      ->take_all();
  command.add_flag("--strict", flags->strict, "Known faults fail the run too");
  flags->reports.declare(command, "Folder for the merged result and all its reports");
  return [flags] { return run(*flags); };
}

}  // namespace tensorcheck
