#pragma once

#include <span>

#include "reference/fast/parts.h"
#include "reference/fast/tile.h"

namespace tensorcheck::fast {

/// What follows the sums of a product, for some of its elements alone. They make one row, and so
/// does each tensor that was broadcast to them.
class Selection {
 public:
  /// `chain` leads to the argument `output`. `elements` are row-major positions in `tile`.
  Selection(const Call& call, const Chain& chain, Int output, const Tile& tile,
            std::span<const Int> elements);

  /// A further term for each sum, or none.
  const BoundTensor& bias() const { return bias_; }
  /// What may be written, given the row of `sums`.
  BoundTensor completed(BoundTensor sums) const;

 private:
  Numerics numerics_;
  BoundTensor bias_;
  KernelGraph steps_;
  std::vector<Tensor> inputs_;
};

}  // namespace tensorcheck::fast
