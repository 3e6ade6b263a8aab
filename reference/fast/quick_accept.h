#pragma once

#include <optional>

#include "reference/fast/tile_sums.h"

namespace tensorcheck::fast {

/// The counts may be too low, but for `unusual`, which may be too high.
struct AcceptedTile {
  Int informative = 0;
  Int judged_together = 0;
  Int unusual = 0;

  /// The errors are too large together when this is negative over all tiles.
  Int margin() const { return judged_together - 2 * unusual; }
};

struct Output {
  const Tensor& tensor;
  std::span<const float> numbers;
};

/// Shows, mostly in vector code, that each element of a tile is within its bound. It never calls
/// one wrong: without a result, the tile's `piece` decides. The product must have its `steps`.
///
/// A bound is an interval that holds the result for every sum that rounding allows. So an element
/// is right when it lies between the results for two such sums, and those need only plain numbers.
/// The few that do not lie there get their real bound. With `probes`, so do the first few, to see
/// that it says something.
std::optional<AcceptedTile> accept_quickly(TileSums& sums, const Call& call, const Output& output,
                                           bool probes);

}  // namespace tensorcheck::fast
