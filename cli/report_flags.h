#pragma once

#include <map>
#include <string>

#include "cli/commands.h"
#include "reports/render.h"

namespace tensorcheck {

/// --out --json --html --junit --markdown
class ReportFlags {
 public:
  /// The flags must outlive the command.
  void declare(CLI::App& command, const std::string& out_help);
  /// `defaults` with what was typed. Makes the folder of --out. Throws InputError, naming the flag.
  Destination destination(Destination defaults) const;

 private:
  std::string out_;
  std::string json_;
  std::string html_;
  std::string junit_;
  std::string markdown_;
};

/// Those arguments of a parsed command that decide its cases, for `Invocation::settings`.
std::map<std::string, std::string> settings_of(const CLI::App& command);

}  // namespace tensorcheck
