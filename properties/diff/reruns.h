#pragma once

// Is a failure that one side has shown really that side's alone?
//
// A race or a read of uninitialised memory that both sides have shows on one of them by chance. So
// the case is run again in rounds, each in a fresh process on both sides and as often on both. If
// the sides are alike, each fails a round with the same probability p. A round in which any fails
// is then the suspect's alone with probability p (1 - p) / (1 - (1 - p)^2) = (1 - p) / (2 - p),
// which is at most 1/2. Hence k such rounds before the other side's first failure have a
// probability of at most 2^-k, whatever p is.

#include <functional>

#include "properties/engine/options.h"

namespace tensorcheck::diff {

/// Enough to start shrinking.
inline constexpr Int failures_to_suspect = 2;
/// With those before, chance passes for a change once in 2^16 flaky failures at the most.
inline constexpr Int failures_to_confirm = 14;

struct Round {
  bool suspect_failed = false;
  bool other_failed = false;
};

enum class Evidence {
  exclusive,  ///< Only the suspect fails.
  shared,     ///< The other side fails too.
  too_rare,
};

/// Plays rounds until the suspect alone has failed `needed` of them. `play` is told how many
/// attempts a round has, which grows while neither side fails. When rounds are so slow that
/// `limit` comes first, it is enough that the suspect has failed all of them, and at least two.
Evidence weigh_reruns(const std::function<Round(Int attempts)>& play, Int needed,
                      Seconds limit = Seconds(10));

}  // namespace tensorcheck::diff
