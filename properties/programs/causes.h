#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "properties/engine/known_faults.h"
#include "properties/programs/program.h"

namespace tensorcheck::programs {

using Features = std::vector<std::string>;

/// The causes of failure that a campaign knows: known faults, and the findings so far. Any thread
/// may ask while one adds.
class Causes {
 public:
  struct Pattern {
    Verdict verdict = Verdict::wrong;
    Features features;
    Int finding = 0;
    bool stops = false;

    bool operator==(const Pattern&) const = default;
  };

  /// `stops` says that it keeps the optimizer from giving any program of a batch back.
  void add_known(KnownFault fault, bool stops);
  /// From now on, a failure that has all these features belongs to the `finding`-th finding.
  void add_pattern(Verdict verdict, Features features, Int finding, bool stops);

  /// The known faults that the failure of a program with these features resembles.
  std::vector<KnownFault> suspects(const Finding& failure, const Features& features) const;
  std::optional<Int> finding(Verdict verdict, const Features& features) const;
  /// A finding of the same operators, whose features include these or are among them.
  std::optional<Int> kindred_finding(Verdict verdict, const Features& features) const;

  /// Whether a program has what made the optimizer crash, hang or refuse before.
  bool may_stop_optimizer(const Program& program) const;

  std::vector<Pattern> patterns() const;

 private:
  mutable std::mutex mutex_;
  std::vector<KnownFault> faults_;
  std::vector<Pattern> patterns_;
  std::vector<KnownFault> stopping_faults_;
};

}  // namespace tensorcheck::programs
