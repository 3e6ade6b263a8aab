#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "reference/tensor/limits.h"
#include "reports/render.h"
#include "reports/this_run.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

struct Format {
  std::filesystem::path Destination::* asked_for;
  const char* name_in_directory;
  std::string (*render)(const Result&);
};

constexpr std::array formats{Format{&Destination::json, "result.json", render_json},
                             Format{&Destination::html, "report.html", render_html},
                             Format{&Destination::markdown, "report.md", render_markdown},
                             Format{&Destination::junit, "junit.xml", render_junit}};

bool fills_directory(const Result& result, const Destination& destination) {
  if (destination.directory.empty()) return false;
  // The reports of an earlier run must not pass for this one's.
  std::error_code unreadable;
  return destination.always_fills_directory || result.has_checkpoint || was_interrupted(result) ||
         result.command == "fuzz" || result.comparison || !result.findings.empty() ||
         destination.shard.count > 1 ||
         std::filesystem::exists(destination.directory / formats[0].name_in_directory, unreadable);
}

/// The options for the limits that this run has raised, without which a replay may be refused.
std::string raised_limits() {
  std::string options;
  for (const Limit which : every<Limit>()) {
    // The limit on a program's elements is lower than the usual one, unless it has been set.
    const bool set = which == Limit::elements && program_element_limit() == limit(which);
    if (set || limit(which) > rule_of(which).usual)
      options += fmt::format(" {} {}", option_of(which), limit(which));
  }
  return options;
}

std::string way_to_accept(const Result& result, const std::filesystem::path& file) {
  const auto can_be_accepted = [&](const Finding& one) { return one.excuse.draft && !one.change; };
  if (std::ranges::none_of(result.findings, can_be_accepted)) return "";
  return fmt::format("to excuse these findings in later runs: {} accept {}\n",
                     shell_quote(invoked_program()), shell_quote(as_operand(file)));
}

}  // namespace

void withdraw_reports(const std::filesystem::path& directory) {
  for (const Format& format : formats) {
    const std::filesystem::path report = directory / format.name_in_directory;
    std::error_code ignored;
    if (is_regular_file(symlink_status(report, ignored))) remove(report, ignored);
  }
}

ExitStatus publish(Result result, const Destination& destination) {
  result.required_share = destination.required_share.value_or(result.required_share);
  if (result.runs.empty() || result.runs[0].command.empty()) {
    result.runs = {this_run(result, destination)};
    // Or a replay would overwrite the reports that it was copied from.
    const std::string out = " --out " + shell_quote(as_operand(destination.directory / "replay"));
    for (Finding& finding : result.findings) {
      if (!finding.shown.replay.empty()) finding.shown.replay += raised_limits() + out;
    }
  }
  std::vector<std::string> failures;
  const auto save = [&](const std::filesystem::path& path, const std::string& text) {
    try {
      write_file(path, text);
      return true;
    } catch (const InputError& error) {
      failures.emplace_back(error.what());
      return false;
    }
  };

  // The files come first, since a closed pipe ends the process.
  const bool in_directory = fills_directory(result, destination);
  std::optional<std::string> on_stdout;
  std::string pointers;
  for (const Format& format : formats) {
    const std::filesystem::path& path = destination.*format.asked_for;
    if (!in_directory && path.empty()) continue;
    const std::string text = format.render(result);
    const std::filesystem::path own = destination.directory / format.name_in_directory;
    if (in_directory && save(own, text)) {
      if (format.asked_for == &Destination::json)
        pointers += way_to_accept(result, own) + "report: " + own.string() + "\n";
      if (format.asked_for == &Destination::html) pointers += "page: " + own.string() + "\n";
    }
    if (path == "-" || path == "/dev/stdout") {
      on_stdout = on_stdout.value_or("") + text;
    } else if (!path.empty()) {
      save(path, text);
    }
  }

  for (const std::string& error : result.input_errors) fmt::print(stderr, "{}\n", printable(error));
  const std::string summary = render_terminal(result, pointers);
  if (on_stdout) fmt::print(stderr, "{}", summary);
  if (std::fputs(on_stdout.value_or(summary).c_str(), stdout) == EOF || std::fflush(stdout) != 0)
    failures.push_back(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  for (const std::string& failure : failures) fmt::print(stderr, "error: {}\n", printable(failure));
  const ExitStatus status = result.exit_status();
  return failures.empty() || status == ExitStatus::finding ? status : ExitStatus::bad_input;
}

}  // namespace tensorcheck
