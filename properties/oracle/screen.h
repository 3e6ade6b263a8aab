#pragma once

#include <optional>

#include "properties/oracle/tile_sums.h"

namespace tensorcheck::oracle {

/// The counts may be too low, but for `unusual`, which may be too high.
struct Screened {
  Int informative = 0;  ///< Elements whose bound is finite.
  Int judged_together = 0;
  Int unusual = 0;
};

/// Shows, mostly in vector code, that each element of a tile of a bare f32 product is within its
/// bound. It never calls one wrong: without a result, the tile's `piece` decides.
std::optional<Screened> screen(const TileSums& sums, std::span<const float> output);

}  // namespace tensorcheck::oracle
