#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/result.h"

namespace tensorcheck {

inline constexpr int known_faults_format = 2;

/// A fault that has been confirmed, and that should not fail a run. All texts but `id`,
/// `case_file`, `reason` and `outcome` are shell-style patterns, with '|' between alternatives.
///
/// They only say which failures it may be. It excuses one on evidence: see kernels/evidence.h,
/// programs/controls.h and verify/fault_evidence.h.
struct KnownFault {
  std::string id;
  std::string subject;  ///< The backend or optimizer.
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

  /// Those of `features` that it needs: without any one of them, the failure goes away. If they are
  /// not stated, it must go away without some one of `features`.
  std::optional<std::vector<std::string>> trigger;
  std::vector<std::string> symptoms;  ///< As `features`, for `symptoms_of`.
  std::string outcome;                ///< If stated, exactly what its case must still give.
  bool flaky = false;                 ///< Its case need not fail again.
  bool shipped = false;               ///< It comes with tensorcheck. This is not stored.

  /// Looks at the verdict, the operators, the implementation and the features.
  bool covers(const Finding& failure) const;
  /// Looks at the symptoms too.
  bool resembles(const Finding& failure) const;
};

/// Whether `pattern` fits one of `facts`; with a leading '!', none.
bool holds(std::string_view pattern, const std::vector<std::string>& facts);
bool all_hold(const std::vector<std::string>& patterns, const std::vector<std::string>& facts);
/// A pattern for `text`. A '|' cannot be escaped, so any character may stand in its place.
std::string literal_pattern(std::string_view text);

/// A draft for failures like this one of a subject, without features or a trigger.
FaultDraft draft_of(const Finding& failure, const std::string& subject, const std::string& version);

/// The faults of one version of one subject, on this CPU.
class KnownFaults {
 public:
  KnownFaults() : KnownFaults({}, "", "") {}
  /// Reads files, and the .json files directly in directories. Throws InputError. The shipped ones
  /// alone are read only when they are needed, which a check that passes is spared.
  KnownFaults(const std::vector<std::filesystem::path>& sources, const std::string& subject,
              const std::string& version);

  const std::vector<KnownFault>& all() const { return faults_.get(); }
  /// Those that `failure` resembles, in order.
  std::vector<const KnownFault*> suspects(const Finding& failure) const;

 private:
  std::shared_future<std::vector<KnownFault>> faults_;
};

/// Throws InputError for a fault that would excuse failures that nobody has looked at.
void require_narrow(const KnownFault& fault);

/// Every fault in one file. Throws InputError.
std::vector<KnownFault> read_known_faults(const std::filesystem::path& file);

/// The directory of the known faults that come with tensorcheck.
std::filesystem::path shipped_known_faults();

}  // namespace tensorcheck
