#include <fmt/core.h>

#include <cstdio>

#include "reports/render.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {

ExitStatus publish(Result result, const Destination& destination) {
  for (const std::string& error : result.input_errors) fmt::print(stderr, "{}\n", printable(error));
  const bool json_on_stdout = destination.json == "-";
  std::FILE* const summary = json_on_stdout ? stderr : stdout;
  fmt::print(summary, "{}", render_terminal(result));
  std::fflush(summary);

  const std::string json = render_json(result);
  if (json_on_stdout) {
    fmt::print("{}", json);
  } else if (!destination.json.empty()) {
    write_file(destination.json, json);
  }
  const std::filesystem::path report = destination.folder / "result.json";
  // That of an earlier run must not pass for this one's.
  std::error_code unreadable;
  if (result.command == "fuzz" || result.comparison || !result.findings.empty() ||
      std::filesystem::exists(report, unreadable)) {
    write_file(report, json);
    fmt::print(summary, "report: {}\n", printable(report.string()));
  }
  return result.exit_status();
}

}  // namespace tensorcheck
