#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/attributes.h"

// StableHLO's dimension numbers. These functions throw InputError.

namespace tensorcheck::stablehlo {

/// Each list names the dimensions of its tensor in the order of `Conv`: the batch or the output
/// features, then the features, then the spatial ones.
struct ConvDimensions {
  std::vector<Int> input;
  std::vector<Int> kernel;
  std::vector<Int> output;
};
ConvDimensions conv_dimensions(mlir::Operation* op);

struct DotSide {
  std::vector<Int> batching;
  std::vector<Int> contracting;
};
/// `side` is "lhs" or "rhs".
DotSide dot_dimensions(mlir::Operation* op, const std::string& side);

/// How many elements of `weights`, the second operand of a convolution or a dot, go into one sum.
/// 0 for any other operator.
Int summed_length(mlir::Operation* op, const Shape& weights);

}  // namespace tensorcheck::stablehlo
