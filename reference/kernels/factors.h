#pragma once

// What a kernel may do to the factors of a product, beyond multiplying them as they are.

#include <array>

#include "reference/kernels/kernels.h"
#include "reference/operators/operator.h"

namespace tensorcheck {

/// Allows each element to be brought to any precision that `mode` has.
void allow_narrowing(BoundTensor& factor, FloatMath mode);

/// `sums` is `product` of `operands`, whose first two come from these steps; either may be empty.
/// Allows a kernel to multiply them as they are stored, take the zero points' share off each
/// group's sum, and scale that.
void allow_late_dequantization(const Operator& product, const std::array<Dequantize, 2>& steps,
                               const Operands& operands, const Arithmetic& arithmetic,
                               BoundTensor& sums);

/// What the bound of such a kernel needs to know of one factor.
struct Unfolding {
  Unfolding(const Dequantize& step, double common_grid);

  double grid;  ///< Divides each value, and each zero point times its scale.
  double least_scale = 1;
  double greatest_scale = 1;
};

/// The same for sum `i` alone. `reach` is of its terms with (|stored| + |zero point|) |scale| for
/// each factor.
void allow_late_dequantization(const Unfolding& a, const Unfolding& b, SumScale reach,
                               const Arithmetic& arithmetic, Int i, BoundTensor& sums);

}  // namespace tensorcheck
