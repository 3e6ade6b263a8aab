#pragma once

#include <optional>

#include "reference/operators/operator.h"

namespace tensorcheck {

/// A floating-point sum, matrix product or convolution, with its terms in ascending order and each
/// step rounded: one of the results that a bound allows, and the one that StableHLO's tests expect.
/// Nothing for any other operator.
std::optional<Tensor> stepwise_sum(const Operator& op, const std::vector<const Tensor*>& operands,
                                   const TensorType& result);

}  // namespace tensorcheck
