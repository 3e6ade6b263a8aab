#pragma once

// The reference's own bounds for elements of a product, from sums in f64.

#include <span>

#include "reference/fast/product.h"
#include "reference/fast/tile.h"

namespace tensorcheck::fast {

/// What may be written for these elements of `tile`, as a tensor of one row. Only the test of the
/// errors taken together needs the squares.
BoundTensor bounds_of(const Call& call, const Product& product, const Tile& tile,
                      std::span<const Int> elements, bool with_squares);

/// What may be written in `box`.
Piece piece_of(const Call& call, const Product& product, const Box& box, bool with_squares);

}  // namespace tensorcheck::fast
