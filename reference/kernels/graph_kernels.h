#pragma once

#include <optional>

#include "reference/kernels/kernels.h"
#include "reference/operators/operator.h"

namespace tensorcheck {

/// Runs any operator of a graph. The operands share the type that it computes in, but for indices,
/// conditions, tables, multipliers and shifts. Sums use `accumulator` where one is given.
/// Throws ShapeError when the operands do not fit, and Unsupported for a function that the type
/// lacks.
std::vector<BoundTensor> evaluate(const Operator& op, const Operands& operands, DType result_type,
                                  const Numerics& numerics,
                                  std::optional<DType> accumulator = std::nullopt);

/// For each element of the result of a movement other than `Concat`, the element of `x` that it
/// copies, or -1 for padding.
std::vector<Int> source_offsets(const Operator& movement, const Shape& x, const Shape& y);

// Each kernel fills `y`, which has its result's shape and type already.

void compute(const ArgMax& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Gather& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Scatter& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Take& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Put& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Sort& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Truncate& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const FloorDivision& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Reinterpret& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const WordOperation& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Precondition& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Assumed& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Either& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const CopySign& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const FusedMultiplyAdd& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const DirectedCast& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Table& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Rescale& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const ShiftedProduct& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const FixedPointAverage& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Resize& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Remainder& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Dequantize& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Quantize& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const AddBias& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Accumulate& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Gradient& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const LayerGradient& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const BiasGradient& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const UnaryGradient& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Fourier& op, const Operands& in, const Arithmetic& arithmetic,
             std::vector<BoundTensor>& results);

/// `bound` with its value kept, and nothing promised.
inline Bound unpredictable(const Bound& bound) { return hull(bound, Bound::anything()); }

}  // namespace tensorcheck
