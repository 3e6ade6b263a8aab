#pragma once

#include <array>
#include <string>
#include <vector>

#include "reports/result.h"

namespace tensorcheck::diff {

/// Of a `diff`: the subject before the change, and the one after it.
enum class Side { base, head };
constexpr const char* spellings(Side) { return "base head"; }

inline constexpr std::array both_sides{Side::base, Side::head};

constexpr Side other(Side side) { return side == Side::base ? Side::head : Side::base; }

/// What it means that only `side` fails.
constexpr Change change_at(Side side) {
  return side == Side::head ? Change::regressed : Change::fixed;
}

/// One of something for each side.
template <class T>
struct Pair {
  T base;
  T head;

  T& operator[](Side side) { return side == Side::base ? base : head; }
  const T& operator[](Side side) const { return side == Side::base ? base : head; }
};

template <class Io, class T>
void fields(Io& io, Pair<T>& pair) {
  io("base", pair.base);
  io("head", pair.head);
}

void add_detail(Finding& finding, const std::string& line);

/// What a changed finding says of the side that does not fail, where that did not pass either.
void explain_other_side(Finding& finding, Status status);

/// Puts regressions first, then fixes, and the most frequent shifts.
void put_in_order(Result& result);

}  // namespace tensorcheck::diff
