#pragma once

#include <span>

#include "reference/fast/tile_sums.h"

namespace tensorcheck::fast {

struct Output {
  const Tensor& tensor;
  std::span<const float> numbers;
};

/// Shows, mostly in vector code, that each element of a tile is within its bound. It never calls
/// one wrong: where it fails, the tile's piece decides. The product must have its `steps`.
///
/// A bound is an interval that holds the result for every sum that rounding allows. So an element
/// is right when it lies between the results for two such sums, and those need only plain numbers.
/// The few that do not lie there get a bound from the reference.
bool accept_quickly(TileSums& sums, const Call& call, const Output& output);

}  // namespace tensorcheck::fast
