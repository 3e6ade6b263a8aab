#pragma once

#include <set>

#include "properties/verify/changes.h"

namespace tensorcheck {

/// Where a rewrite has touched only a few elements of a long constant, the inputs that meet those
/// are the only ones that matter.
struct AlteredNumbers {
  std::set<long double> numbers;
  Int elements = 0;  ///< Of the altered constants, so many hold one of `numbers`.
};

/// The numbers in the constants of `side` that the nearest constant of `other`, of the same size,
/// has elsewhere or not at all.
AlteredNumbers altered_numbers(const ComparedGraph& side, const ComparedGraph& other);

}  // namespace tensorcheck
