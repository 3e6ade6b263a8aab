#pragma once

#include <array>
#include <string>
#include <vector>

#include "reports/result.h"

namespace tensorcheck::diff {

enum class Party { base, head };
constexpr const char* spellings(Party) { return "base head"; }

inline constexpr std::array parties{Party::base, Party::head};

constexpr Party other(Party party) { return party == Party::base ? Party::head : Party::base; }

/// What it means that only `party` fails.
constexpr Change change_at(Party party) {
  return party == Party::head ? Change::regressed : Change::fixed;
}

/// One of something for each side.
template <class T>
struct Pair {
  T base;
  T head;

  T& operator[](Party party) { return party == Party::base ? base : head; }
  const T& operator[](Party party) const { return party == Party::base ? base : head; }
};

/// What became of a case on one side.
struct Standing {
  Status status = Status::passed;
  std::string reason;  ///< Why it is unsupported or undetermined.

  bool judged() const { return status == Status::passed || status == Status::failed; }
};

/// Counts a case of these operators for each side, and for the run. There it counts as on the head,
/// unless the head passes and the base was not judged: then nothing was compared.
void count_case(const Pair<Standing>& standings, const std::vector<std::string>& ops,
                Result& result);

void add_detail(Finding& finding, const std::string& line);

/// What a changed finding says of the side that does not fail, where that did not pass either.
void explain_other_side(Finding& finding, Status status);

/// Puts regressions first, then fixes, and the most frequent shifts.
void put_in_order(Result& result);

}  // namespace tensorcheck::diff
