#pragma once

#include <map>
#include <string>
#include <vector>

#include "properties/diff/changes.h"

namespace tensorcheck::diff {

struct SpeedOptions {
  double minimum_effect = 0.1;
  Seconds time{15};  ///< For all timing, after the cases have been judged. Zero for none.
};

/// Collects kernel cases while they are judged, and times them once nothing else is running.
class SpeedSample {
 public:
  /// Keeps at most `most_alike` cases of one operator and pair of implementations.
  explicit SpeedSample(Int most_alike) : most_alike_(most_alike) {}

  /// Returns whether the case is fit to be timed: both preferred implementations have passed it.
  bool offer(const PairedTrial& trial);
  /// Fills in what `result` says about speed.
  void compare(Checkers& checkers, const SpeedOptions& speed, const CampaignOptions& options,
               Result& result) const;

 private:
  struct Entry {
    KernelCase test;
    Pair<std::string> implementations;
  };
  class KernelStopwatch;

  /// The kinds take turns, each with its largest case first, since the time may not reach all.
  std::vector<const Entry*> in_order() const;

  Int most_alike_;
  std::map<std::string, std::vector<Entry>> kinds_;
};

}  // namespace tensorcheck::diff
