#pragma once

#include <filesystem>
#include <string>

#include "reports/result.h"

namespace tensorcheck {

inline constexpr int result_format = 1;

std::string render_json(const Result& result);
std::string render_terminal(const Result& result);
std::string render_terminal(const Finding& finding);

/// Where a command leaves its results.
struct Destination {
  std::filesystem::path folder = "tensorcheck-out";
  std::filesystem::path json;  ///< Empty for none; "-" is standard output.
};

/// Prints the summary, names input errors on standard error, and writes the JSON where it was asked
/// for. A campaign, or a run with findings, also leaves result.json in the folder.
ExitStatus publish(const Result& result, const Destination& destination);

}  // namespace tensorcheck
