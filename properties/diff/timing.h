#pragma once

// Which cases have become slower or faster?
//
// Times have no distribution that we could rely on. Other work on the machine adds to them, and
// each process has a bias of its own for as long as it lives: from its addresses, its pages and its
// core. Many calls in one process therefore prove nothing, and the unit of evidence is a pair of
// fresh processes.
//
// 1. Screening times each case briefly on both sides. It only picks the m candidates and their
//    directions, and its times are not used again.
// 2. A round times a candidate in a fresh process of each side, in random order, and takes the
//    fastest call of each. It is won if they differ by more than the minimum effect in the
//    candidate's direction. If the median ratio is within that effect, a round is won with a
//    probability of at most 1/2, however large the noise is.
// 3. A stake starts at 1, and is multiplied by 1.7 for a round won and by 0.3 for a round lost. Its
//    mean then cannot grow, so by Ville's inequality it ever reaches m / a with a probability of at
//    most a / m. That is when a change is reported: a sequential sign test, with Bonferroni's
//    correction. Among all cases compared, any false change has a probability of at most a.

#include <cstdint>
#include <optional>
#include <vector>

#include "properties/diff/sides.h"
#include "properties/engine/options.h"

namespace tensorcheck::diff {

inline constexpr double speed_false_alarm = 0.01;

/// Times cases, which it knows by number.
class Stopwatch {
 public:
  virtual ~Stopwatch() = default;
  /// The fastest of `calls` calls. Nothing if the case fails.
  virtual std::optional<Seconds> fastest(Int index, Side side, Int calls) = 0;
  /// Makes both sides time this case in fresh processes from now on.
  virtual void renew(Int index) = 0;
  /// The share of the time for all timing that has been used.
  virtual double time_used() const = 0;
};

struct TimedChange {
  Int index = 0;
  Pair<Seconds> medians;  ///< Over the rounds.
};

struct Timings {
  Int timed = 0;
  Int unsettled = 0;                 ///< Candidates for which the time ran out.
  std::vector<TimedChange> changes;  ///< The greatest slowdown first.
};

/// Compares cases 0 to `cases` - 1, or as many of them as the time allows.
Timings compare_times(Stopwatch& stopwatch, Int cases, double minimum_effect, std::uint64_t seed);

}  // namespace tensorcheck::diff
