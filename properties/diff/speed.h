#pragma once

#include <map>
#include <string>
#include <vector>

#include "properties/diff/changes.h"
#include "properties/kernels/source.h"

namespace tensorcheck::diff {

struct SpeedOptions {
  double minimum_effect = 0.1;
  Seconds time{15};  ///< For all timing, after the cases have been judged. Zero for none.
};

/// Collects kernel cases while they are judged, and times them once nothing else is running.
class SpeedSample {
 public:
  /// Returns whether the case is fit to be timed: both preferred implementations have passed it.
  /// Keeps at most `most_alike` cases of one operator and pair of implementations.
  bool offer(CaseNumber number, const PairedTrial& trial, Int most_alike);
  /// Fills in what the result says about speed.
  void compare(const KernelSource& source, Checkers& checkers, const SpeedOptions& speed,
               Ledger& ledger) const;

  template <class Io>
  friend void fields(Io& io, SpeedSample& sample) {
    io("kinds", sample.kinds_);
  }

 private:
  struct Kind {
    Pair<std::string> implementations;
    std::vector<CaseNumber> cases;

    template <class Io>
    friend void fields(Io& io, Kind& kind) {
      io("implementations", kind.implementations);
      io("cases", kind.cases);
    }
  };
  struct Entry {
    KernelCase test;
    Pair<std::string> implementations;
  };
  class KernelStopwatch;

  /// The kinds take turns, each with its largest case first, since the time may not reach all.
  std::vector<Entry> in_order(const KernelSource& source) const;

  std::map<std::string, Kind> kinds_;
};

}  // namespace tensorcheck::diff
