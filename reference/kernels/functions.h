#pragma once

#include "reference/bounds/arithmetic.h"
#include "reference/operators/elementwise.h"

namespace tensorcheck {

// Elementwise functions of operands that `arithmetic` can hold. Each throws Unsupported for a
// function that its type lacks.

Bound apply(const Unary& op, const Bound& x, const Arithmetic& arithmetic);
Bound apply(const Binary& op, const Bound& a, const Bound& b, const Arithmetic& arithmetic);

/// The gradient of the operand, from that of the result. `point` is the operand, or with
/// `from_result` the result.
Bound gradient(const Unary& op, const Bound& dy, const Bound& point, bool from_result,
               const Arithmetic& arithmetic);

/// What `apply` does in an integer type.
Bound apply_to_integer(const Unary& op, const Bound& x, const Arithmetic& arithmetic);
Bound apply_to_integers(const Binary& op, const Bound& a, const Bound& b,
                        const Arithmetic& arithmetic);

}  // namespace tensorcheck
