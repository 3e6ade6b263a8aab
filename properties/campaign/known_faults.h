#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/result.h"

namespace tensorcheck {

inline constexpr int known_faults_format = 1;

/// A fault that has been confirmed, and that should not fail a run. All texts but `id`, `case_file`
/// and `reason` are shell-style patterns, with '|' between alternatives.
struct KnownFault {
  std::string id;
  std::string subject;  ///< The backend or optimizer, such as "onednn".
  std::string versions;
  std::string verdict;
  std::string implementation;
  /// Each must fit one of the failure's operators or features; with a leading '!', none.
  std::vector<std::string> ops;
  std::vector<std::string> features;
  /// The same for `cpu_flags()`. On another CPU, the fault does not exist.
  std::vector<std::string> cpu_flags;
  std::string case_file;  ///< Stored relative to the file that names it.
  std::string reason;

  /// Looks at the verdict, the operators, the implementation and the features.
  bool covers(const Finding& failure) const;
};

/// The faults of one version of one subject, on this CPU.
class KnownFaults {
 public:
  KnownFaults() = default;
  /// Reads files, and the .json files directly in folders. Throws InputError.
  KnownFaults(const std::vector<std::filesystem::path>& sources, const std::string& subject,
              const std::string& version);

  const std::vector<KnownFault>& all() const { return faults_; }
  /// The id of the first fault that covers `failure`, or "".
  std::string id_covering(const Finding& failure) const;

 private:
  std::vector<KnownFault> faults_;
};

/// Every fault in one file. Throws InputError.
std::vector<KnownFault> read_known_faults(const std::filesystem::path& file);

/// The folder of the known faults that come with tensorcheck.
std::filesystem::path shipped_known_faults();

}  // namespace tensorcheck
