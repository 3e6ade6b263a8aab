#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "properties/diff/changes.h"
#include "properties/diff/trend.h"
#include "properties/kernels/source.h"

namespace tensorcheck::diff {

/// How the outputs of the two preferred implementations compare on one case.
struct AccuracySample {
  Pair<ErrorDistribution> errors;  ///< Over the same bounds.
  Int outputs = 0;
  Int changed = 0;
};

/// Runs `test` on both sides. Sets `sample` if both gave outputs, which are not kept.
PairedTrial observe(KernelCase test, Checkers& checkers, std::optional<AccuracySample>& sample);

/// Decides the trend of each operator.
class AccuracyTrends {
 public:
  /// Adds the sample to the errors in `comparison` too.
  void add(const std::string& op, CaseNumber test, const AccuracySample& sample,
           Comparison& comparison);
  /// A few given cases are too few for any trend. For each operator that has none, this runs the
  /// cases that have voted on further values, for at most `limit`, as a test of their own.
  void take_second_look(const KernelSource& source, Checkers& checkers, std::uint64_t seed,
                        Seconds limit);
  void set_trends(Comparison& comparison) const;

  template <class Io>
  friend void fields(Io& io, AccuracyTrends& trends) {
    io("operators", trends.entries_);
  }

 private:
  struct Entry {
    TrendTest first_look;
    TrendTest second_look;
    std::vector<CaseNumber> voters;

    template <class Io>
    friend void fields(Io& io, Entry& entry) {
      io("votes", entry.first_look);
      io("voters", entry.voters);
    }
  };

  /// Two for each operator.
  Int tests() const { return 2 * std::ssize(entries_); }

  std::map<std::string, Entry> entries_;
};

}  // namespace tensorcheck::diff
