#pragma once

#include <map>
#include <string>
#include <vector>

#include "properties/programs/dialect.h"
#include "properties/programs/trials.h"

namespace tensorcheck::programs {

/// Counts how the programs of a dialect's patterns have fared, for the notes of a campaign.
struct PatternTally {
  struct OfPass {
    Int drawn = 0;
    Int missed = 0;
    Int changed = 0;

    bool operator==(const OfPass&) const = default;
  };

  std::map<std::string, OfPass> passes;
  std::map<std::string, Int> fired;  ///< By rule.

  void count(const Program& program, const Trial& trial);
  std::vector<std::string> notes(const DrawnDialect& dialect, bool builtin) const;
};

template <class Io>
void fields(Io& io, PatternTally::OfPass& tally) {
  io("drawn", tally.drawn);
  io("missed", tally.missed);
  io("changed", tally.changed);
}

}  // namespace tensorcheck::programs
