#pragma once

#include <span>

#include "reference/fast/parts.h"
#include "reference/fast/tile.h"

namespace tensorcheck::fast {

/// What follows the sums of a forward product, for some of its elements alone. The result has one
/// row, and so has each tensor that was broadcast to it. The factors are left empty.
struct Selection {
  Problem problem;
  std::vector<Tensor> inputs;
};

/// `elements` are row-major positions in `tile`.
Selection select(const Call& call, const Tile& tile, std::span<const Int> elements);

}  // namespace tensorcheck::fast
