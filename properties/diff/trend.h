#pragma once

// Has an operator become less accurate? A sign test, paired by case.
//
// The elements of one case are not independent, so each case casts one vote: by its mean error over
// bound, for the side on which that is larger by more than some factor. If the sides are alike, or
// differ only as the runs of a nondeterministic kernel do, swapping them changes nothing. Each vote
// then goes either way with probability 1/2, whatever the errors' distribution, and the votes for
// one side are binomial.

#include <array>

#include "properties/diff/sides.h"

namespace tensorcheck::diff {

/// The chance that a run shows any trend where there is none.
inline constexpr double trend_false_alarm = 0.001;

/// The probability of at least `heads` in `tosses` of a fair coin.
double binomial_tail(Int heads, Int tosses);

class TrendTest {
 public:
  void add(const Pair<ErrorDistribution>& errors);
  /// How many cases have voted.
  Int votes() const { return votes_[0].base + votes_[0].head; }
  /// `tests` is how many such tests the run makes. Where it is worse in some cases and better in
  /// others, both beyond chance, it is worse.
  Trend trend(Int tests) const;

  template <class Io>
  friend void fields(Io& io, TrendTest& test) {
    io("slight", test.votes_[0]);
    io("great", test.votes_[1]);
  }

 private:
  /// The first is the least that is worth reporting. Another order of summation reaches it in some
  /// cases, whose votes could drown those of a few that lose several bits. Hence the second.
  static constexpr std::array factors{1.5, 16.0};

  std::array<Pair<Int>, factors.size()> votes_{};
};

}  // namespace tensorcheck::diff
