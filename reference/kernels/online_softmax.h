#pragma once

#include "reference/kernels/polynomial.h"
#include "reference/operators/normalization.h"

namespace tensorcheck {

/// Further below the maximum, the exponential has underflowed in every type.
inline constexpr double farthest_distance = 746;
/// Kernels rescale once for each block of keys, even by exp(0). Blocks are at least a vector long.
inline constexpr double shortest_block = 16;

/// All `count` such weights together are a sixteenth of one rounding.
inline double negligible_weight(const Precision& precision, double count) {
  return precision.unit_roundoff / 16 / count;
}

/// The softmax along `axis` of scores that are known only within bounds, in any of its stable
/// forms: in passes, online, or in parts that are merged.
///
/// Where the result `weighs_a_sum`, as in attention, a kernel need never hold it. Then a weight too
/// small to matter may be left out, and nothing is promised of a row without a finite maximum.
Polynomial online_softmax(const BoundTensor& scores, Int axis, bool weighs_a_sum,
                          const Arithmetic& arithmetic);

}  // namespace tensorcheck
