#pragma once

#include <vector>

#include "reference/fast/box.h"
#include "reference/operators/operator.h"

namespace tensorcheck::fast {

/// A tensor, and the box of it that takes part.
struct Cutout {
  Shape whole;
  Box box;
};

/// The operator that gives the box of `result` from those of `operands`, which have been projected
/// from it. Those of a convolution are narrowed to what its windows reach.
Operator operator_part(const Operator& op, std::vector<Cutout>& operands, Cutout result);

}  // namespace tensorcheck::fast
