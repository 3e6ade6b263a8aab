#pragma once

#include <filesystem>
#include <string>

#include "reports/result.h"

namespace tensorcheck {

inline constexpr int result_format = 1;

std::string render_json(const Result& result);
/// The reverse of `render_json`. Throws InputError, naming `file`.
Result result_from_json(const std::string& text, const std::string& file);

/// The lines of `pointers` come before the last one, which says how much was not judged.
std::string render_terminal(const Result& result, const std::string& pointers = "");
std::string render_terminal(const Finding& finding);
std::string render_junit(const Result& result);
/// Short enough for a comment on GitHub, whatever the result holds.
std::string render_markdown(const Result& result);
std::string render_html(const Result& result);

/// Where a command leaves its results.
struct Destination {
  std::filesystem::path directory = "tensorcheck-out";  ///< Empty for none, as are the next four.
  std::filesystem::path json;                           ///< "-" is standard output.
  std::filesystem::path html;
  std::filesystem::path junit;
  std::filesystem::path markdown;
  bool always_fills_directory = false;
  /// What the result is to record of the command line; see `Invocation`.
  Shard shard;
  std::map<std::string, std::string> settings;
  std::optional<double> required_share;  ///< It replaces the result's.
};

/// Prints the summary, names input errors on standard error, and writes each report where it was
/// asked for. A campaign, or a run with findings, also leaves all of them in the directory. One
/// that cannot be written is named and makes the status `bad_input`, and the others are still
/// written.
ExitStatus publish(Result result, const Destination& destination);

}  // namespace tensorcheck
