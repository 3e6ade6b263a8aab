#pragma once

#include "reference/fast/box.h"
#include "reference/graph/problem.h"

namespace tensorcheck::fast {

/// The convolution that gives a box of what `whole` writes. Along the spatial dimensions the other
/// boxes come whole, and are cut down to what that one rests on.
Conv conv_part(const Problem& whole, Box& source, const Box& weights, Box& result);

}  // namespace tensorcheck::fast
