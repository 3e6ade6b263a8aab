// The options of `accept`.

#include "properties/engine/accept.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/report_flags.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

struct AcceptFlags {
  std::string result;
  AcceptOptions options;
};

ExitStatus run(const AcceptFlags& flags) {
  const SavedResult saved = read_result(flags.result);
  const Acceptance done =
      accept_findings(saved.result, std::filesystem::path(saved.file).parent_path(), flags.options);
  for (const std::string& id : done.added) fmt::print("added {}\n", printable(id));
  for (const std::string& id : done.present) fmt::print("already there: {}\n", printable(id));
  for (const std::string& cause : done.refused)
    fmt::print(stderr, "error: cannot accept {}\n", printable(cause));
  if (!done.added.empty() || !done.present.empty()) {
    fmt::print("later runs need: --known-faults {}\n",
               printable(shell_quote(as_operand(flags.options.file))));
  } else if (done.refused.empty()) {
    fmt::print("there is no finding to accept\n");
  }
  return done.refused.empty() ? ExitStatus::clean : ExitStatus::bad_input;
}

}  // namespace

Action declare_accept(CLI::App& command) {
  const auto flags = std::make_shared<AcceptFlags>();
  AcceptOptions& options = flags->options;
  command
      .add_option(
          "result", flags->result,
          "A result as JSON, a checkpoint, or a directory that holds either; - is standard input")
      ->required();
  command.add_option("--known-faults", options.file,
                     "The file to add to, or to make (default known-faults.json)");
  command
      .add_option("--finding", options.findings,
                  "Only the finding whose saved case has this in its path; repeatable")
      ->allow_extra_args(false);
  command.add_option("--id", options.id, "The name of the fault, if there is one finding");
  command.add_option("--reason", options.reason, "What is wrong, or where it has been reported");
  return [flags] { return run(*flags); };
}

}  // namespace tensorcheck
