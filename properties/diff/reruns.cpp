#include "properties/diff/reruns.h"

#include <algorithm>

#include "support/interrupts.h"

namespace tensorcheck::diff {

Evidence weigh_reruns(const std::function<Round(Int attempts)>& play, Int needed, Seconds limit) {
  constexpr Int most_doublings = 6;
  constexpr Int most_quiet_in_a_row = 12;
  const auto start = Clock::now();
  Int failed = 0;
  Int quiet = 0;
  Int quiet_in_a_row = 0;
  while (!interrupted()) {
    const Round round = play(Int{1} << std::min(quiet, most_doublings));
    if (round.other_failed) return Evidence::shared;
    ++(round.suspect_failed ? failed : quiet);
    quiet_in_a_row = round.suspect_failed ? 0 : quiet_in_a_row + 1;
    if (failed >= needed) return Evidence::exclusive;
    if (quiet_in_a_row >= most_quiet_in_a_row) return Evidence::too_rare;
    const bool late = Clock::now() - start > (failed == 0 ? limit / 10 : limit);
    if (late && failed + quiet >= 2) return quiet == 0 ? Evidence::exclusive : Evidence::too_rare;
  }
  return Evidence::too_rare;
}

}  // namespace tensorcheck::diff
