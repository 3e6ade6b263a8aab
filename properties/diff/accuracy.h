#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "properties/diff/changes.h"
#include "properties/diff/trend.h"

namespace tensorcheck::diff {

/// How the outputs of the two preferred implementations compare on one case.
struct AccuracySample {
  Pair<ErrorDistribution> errors;  ///< Over the same bounds.
  Int outputs = 0;
  Int changed = 0;
};

/// Runs `test` on both sides. Sets `sample` if both gave outputs, which are not kept.
PairedTrial observe(KernelCase test, Checkers& checkers, std::optional<AccuracySample>& sample);

/// Gathers the samples of each operator, and decides its trend.
class AccuracyLedger {
 public:
  void add(const KernelCase& test, const AccuracySample& sample);
  /// A few given cases are too few for any trend. For each operator that has none, this runs the
  /// cases that have voted on further values, for at most `limit`, as a test of their own.
  void take_second_look(Checkers& checkers, std::uint64_t seed, Seconds limit);
  std::map<std::string, AccuracyChange> changes() const;

 private:
  struct Entry {
    AccuracyChange change;
    TrendTest first_look;
    TrendTest second_look;
    std::vector<KernelCase> voters;
  };

  /// Two for each operator.
  Int tests() const { return 2 * std::ssize(entries_); }

  std::map<std::string, Entry> entries_;
};

}  // namespace tensorcheck::diff
