#pragma once

#include "properties/verify/judge.h"

namespace tensorcheck {

/// Bounds do not know the bits of a NaN. Where a graph reads those of an argument, this gives them
/// their least and largest patterns, with either sign, and compares the results.
std::optional<Difference> differs_by_nan_bits(const Changes& changes, const Numerics& numerics,
                                              const Arguments& arguments);

}  // namespace tensorcheck
