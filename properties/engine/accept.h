#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/result.h"

namespace tensorcheck {

struct AcceptOptions {
  std::filesystem::path file = "known-faults.json";
  /// Only the findings whose saved case has one of these in its path; empty for all.
  std::vector<std::string> findings;
  std::string id;  ///< For one finding. Empty for one that is made up, as is the next.
  std::string reason;
};

/// The ids of the entries, and for each finding that has none, why.
struct Acceptance {
  std::vector<std::string> added;
  std::vector<std::string> present;
  std::vector<std::string> refused;
};

/// Appends a known fault to the file for each finding that was not excused, and copies its case
/// into the directory that has the file's stem. A case that is not where `result` says is sought in
/// `result_directory`. Throws InputError, and leaves the file as it was.
Acceptance accept_findings(const Result& result, const std::filesystem::path& result_directory,
                           const AcceptOptions& options);

}  // namespace tensorcheck
