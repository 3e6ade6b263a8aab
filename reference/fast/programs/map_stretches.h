#pragma once

#include <functional>
#include <vector>

#include "reference/fast/programs/packed_bounds.h"

namespace tensorcheck::fast {

/// Gives `count` results from as many elements of each operand, and may change `in`.
using StretchFunction = std::function<Stretch(std::vector<Stretch>& in, Int count)>;

/// An elementwise operator on operands that broadcast to `result`. It goes through the memory of
/// the first operand that is not repeated, and lays the result out alike.
PackedBounds map_stretches(std::vector<PackedBounds> operands, const TensorType& result,
                           const StretchFunction& function);

}  // namespace tensorcheck::fast
