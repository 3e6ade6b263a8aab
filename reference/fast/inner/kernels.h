#pragma once

// The inner forms of the naive kernels. Each result lies within what its namesake in
// reference/kernels allows, for any operands that hold these.

#include <vector>

#include "reference/fast/inner/inner.h"
#include "reference/operators/operator.h"

namespace tensorcheck::fast {

using InnerOperands = std::vector<Inner>;

/// Products have none; see matrix_product.h.
bool has_inner_kernel(const Operator& op);
/// Its first result has `shape`. The operands give the arithmetic.
std::vector<Inner> evaluate(const Operator& op, const InnerOperands& in, const Shape& shape);

/// For an operator that `keeps_grouping`, or a shuffle.
Numbers moved(const Operator& op, const Numbers& x, const Shape& shape);

/// As a `Sum` for each element of `kept`, which has `terms` that are not padding.
Inner summed(const Inner& x, const Shape& kept, const Numbers& terms);
Inner summed(const Inner& x, const Shape& kept);
/// The same for terms that were added elsewhere. `grid` is no finer than theirs.
Inner with_error_of_sum(const Inner& total, const Numbers& magnitude, const Numbers& grid,
                        const Numbers& terms);
/// The grid of the terms divides their total, and each of them.
Numbers grid_of_long_sums(const Numbers& total, const Numbers& one_term);
Inner averaged(const Inner& sum, const Numbers& count);
Inner greatest(const Inner& x, const Shape& kept, NanMode nan_mode = NanMode::propagate);

/// A shape of x along which the statistics, and the scale and the shift, broadcast.
struct Arrangement {
  Shape elements;
  Shape statistics;
  Shape channels;
};
Arrangement arrangement_of(const Normalization& norm, const Shape& x);

Inner compute(const Reduce& op, const InnerOperands& in, const Shape& shape);
Inner compute(const Pool& pool, const InnerOperands& in, const Shape& shape);
Inner compute(const WeightedSum& op, const InnerOperands& in, const Shape& shape);
Inner compute(const Softmax& op, const InnerOperands& in, const Shape& shape);
std::vector<Inner> compute(const Normalization& norm, const InnerOperands& in, const Shape& shape);
Inner compute(const Resample& op, const InnerOperands& in, const Shape& shape);
Inner compute(const LocalResponse& op, const InnerOperands& in, const Shape& shape);
Inner compute(const Gradient& op, const InnerOperands& in, const Shape& shape);

// These take the operands of a `Gradient`.
Inner differentiate(const Pool& pool, const InnerOperands& in, const Shape& shape);
Inner differentiate(const Resample& op, const InnerOperands& in, const Shape& shape);
Inner differentiate(const LocalResponse& op, const InnerOperands& in, const Shape& shape);

Inner concatenated(const InnerOperands& parts, Int axis, const Shape& shape);

}  // namespace tensorcheck::fast
