#pragma once

#include <optional>

#include "reference/kernels/kernels.h"

namespace tensorcheck::fast {

/// What the naive kernel gives for a `Conv`, a `MatMul` or an `InnerProduct` of integers that are
/// not empty. Nothing unless each factor is definite, and f64 holds each sum exactly.
std::optional<BoundTensor> integer_product(const Operator& op, const Operands& operands,
                                           const Shape& y, const Arithmetic& arithmetic);

}  // namespace tensorcheck::fast
