#pragma once

// The passes over two tensors of floats that comparing them takes, in vector code.

#include <optional>

#include "reference/fast/programs/planes.h"

namespace tensorcheck::fast {

/// The largest magnitude among the values that are finite and predictable, or 0.
double largest_value(const Stretch& elements, Int count);

/// Of the elements that are compared.
struct Overlap {
  Int narrow = 0;       ///< Those whose bounds are both narrower than a limit.
  double widest = 0;    ///< Of the bounds.
  double furthest = 0;  ///< The largest distance of two finite values.
  /// Among all elements, those that only the second tensor has unpredictable.
  Int newly_unpredictable = 0;
};

/// Compares the elements that are predictable in both, and with `finite` only those that are finite
/// in both. Gives nothing unless each of them has a result that both allow.
std::optional<Overlap> overlap(const Stretch& first, const Stretch& second, Int count, bool finite,
                               double width_limit);

}  // namespace tensorcheck::fast
