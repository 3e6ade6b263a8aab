#pragma once

#include "reference/fast/inner/inner_graph.h"
#include "reference/fast/tile_sums.h"

namespace tensorcheck::fast {

/// Shows, mostly in vector code, that each element of a tile is within its bound. It never calls
/// one wrong: where it fails, the tile's piece decides.
///
/// Two sums that rounding allows are the ends of an inner bound, which `steps` take on to the
/// output; they must take the product's chain. The few elements outside it get a bound from the
/// reference.
bool accept_quickly(TileSums& sums, const InnerGraph& steps, const Call& call,
                    const Tensor& output);

}  // namespace tensorcheck::fast
