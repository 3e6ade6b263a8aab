#pragma once

// Cases of the size of real models, where kernels block for the cache and indices grow wide.

#include <optional>

#include "optimized/primitive.h"

namespace tensorcheck {

/// Which of a campaign's cases of real size case `index` is, if it is one.
std::optional<Int> real_size_turn(Int index);

/// How many of a problem's sizes grow.
enum class Growth {
  all,  ///< Such as M, N and K, each past the usual cache blocks.
  two,  ///< Such as a result of a million elements, or thousands of channels in and out.
  one,  ///< Such as a row of over 2^16 elements.
};
constexpr const char* spellings(Growth) { return "all two one"; }

/// From the randomness in force: often a whole number of large blocks, or one element more or less.
Int at_an_edge(Int size);

/// Grows a small problem, from the randomness in force, to at most about `most_cost`
/// multiplications.
void enlarge(Primitive& primitive, Growth growth, double most_cost = 0x1p28);

}  // namespace tensorcheck
