#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "properties/engine/known_faults.h"
#include "properties/programs/program.h"

namespace tensorcheck::programs {

using Features = std::vector<std::string>;

/// What a campaign knows to make its optimizer fail: known faults, and the features of the programs
/// that it has shrunk. Any thread may ask while one adds.
class Causes {
 public:
  /// A failure that has all these features belongs to the `finding`-th finding.
  struct Pattern {
    Verdict verdict = Verdict::wrong;
    Features features;
    Int finding = 0;
    bool stops = false;

    bool operator==(const Pattern&) const = default;
  };

  /// `stops` says that it keeps the optimizer from giving any program of a batch back.
  void add_known(KnownFault fault, bool stops);
  void add_pattern(const Pattern& pattern);

  /// The known faults that the failure of a program with these features resembles.
  std::vector<KnownFault> suspects(const Finding& failure, const Features& features) const;

  /// Whether a program has what made the optimizer crash, hang or refuse before.
  bool may_stop_optimizer(const Program& program) const;

  std::vector<Pattern> patterns() const;

 private:
  mutable std::mutex mutex_;
  std::vector<KnownFault> faults_;
  std::vector<Pattern> patterns_;
  std::vector<KnownFault> stopping_faults_;
};

template <class Io>
void fields(Io& io, Causes::Pattern& pattern) {
  io("verdict", pattern.verdict);
  io("features", pattern.features);
  io("finding", pattern.finding);
  io("stops", pattern.stops);
}

}  // namespace tensorcheck::programs
