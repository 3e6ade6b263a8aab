#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cli/commands.h"
#include "properties/engine/directory_claim.h"
#include "reports/merge.h"
#include "reports/render.h"

namespace tensorcheck {

/// --out --json --html --junit --markdown --require-judged
class ReportFlags {
 public:
  /// The flags must outlive the command.
  void declare(CLI::App& command, const std::string& out_help);
  /// `defaults` with what was typed. Makes the directory and claims it. If another run has it, a
  /// directory within it stands in, except for a run that `resumes`. Throws InputError, naming the
  /// flag.
  Destination destination(Destination defaults, bool resumes = false) const;

 private:
  std::filesystem::path claim(const std::filesystem::path& directory, bool resumes) const;

  std::string out_;
  std::string json_;
  std::string html_;
  std::string junit_;
  std::string markdown_;
  std::optional<std::string> required_share_;
  mutable std::unique_ptr<DirectoryClaim> claim_;
};

/// From a result, a checkpoint, a directory that holds either, or "-". Throws InputError.
SavedResult read_result(std::filesystem::path path);

/// "10%" or "0.1". A percentage may stand for a share up to `most`. Throws InputError.
double parse_share(const std::string& text, double most);

/// Those arguments of a parsed command that decide its cases, for `Invocation::settings`.
std::map<std::string, std::string> settings_of(const CLI::App& command);
/// What else must stay the same when it is resumed.
std::map<std::string, std::string> conditions_of(const CLI::App& command);

}  // namespace tensorcheck
