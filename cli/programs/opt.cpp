#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/limit_flags.h"
#include "folding/command_line.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

void write_output(const std::string& path, const std::string& text) {
  if (path != "-") {
    write_file(path, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output");
  }
}

ExitStatus run_opt(const OptCommand& command) {
  if (command.list_rules) {
    std::vector<std::string> tables;
    for (const auto dialect : dialects_with_rules()) tables.push_back(rule_table(dialect));
    write_output(command.output, join(tables, "\n"));
    return ExitStatus::clean;
  }
  const Optimized result = optimize(read_source(command.input), command.options);
  for (const std::string& error : result.errors)
    fmt::print(stderr, "error: {}\n", printable(error));
  if (result.errors.empty() || command.output == "-") write_output(command.output, result.text);
  if (command.print_statistics) {
    for (const auto& [rule, count] : result.fired) fmt::print(stderr, "{:8} {}\n", count, rule);
  }
  return result.errors.empty() ? ExitStatus::clean : ExitStatus::bad_input;
}

}  // namespace

Action declare_opt(CLI::App& command) {
  // CLI11 has neither long flags with one dash nor flags whose order matters.
  command.prefix_command()->allow_extras()->footer(opt_flags_help());
  return [&command] { return run_opt(parse_opt_command(take_limits(command.remaining()))); };
}

}  // namespace tensorcheck
