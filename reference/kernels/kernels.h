#pragma once

#include <vector>

#include "reference/bounds/real.h"
#include "reference/operators/operator.h"

namespace tensorcheck {

using Operands = std::vector<const BoundTensor*>;

/// Runs the naive kernel of `op`. The results have the type of `arithmetic`, ready to be
/// `converted`. The operands may have any types that it can hold, and should be `admitted` first.
/// Throws ShapeError when they do not fit, and Unsupported for a function that the type lacks.
std::vector<BoundTensor> evaluate(const Operator& op, const Operands& operands,
                                  const Arithmetic& arithmetic);

// Each kernel fills `y`, which has its result's shape and type already.

void compute(const Conv& conv, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Pool& pool, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const MatMul& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const InnerProduct& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Unary& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Binary& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Select& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Cast& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Narrow& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const WeightedSum& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Softmax& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Reduce& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Concat& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Resample& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const Shuffle& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y);
void compute(const LocalResponse& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y);
void compute(const Normalization& norm, const Operands& in, const Arithmetic& arithmetic,
             std::vector<BoundTensor>& results);

// Backward passes, from the gradient `dy` of the result.

void backward_data(const Conv& conv, const BoundTensor& dy, const BoundTensor& w,
                   const Arithmetic& arithmetic, BoundTensor& dx);
void backward_weights(const Conv& conv, const BoundTensor& dy, const BoundTensor& x,
                      const Arithmetic& arithmetic, BoundTensor& dw);
void backward_data(const InnerProduct& op, const BoundTensor& dy, const BoundTensor& w,
                   const Arithmetic& arithmetic, BoundTensor& dx);
void backward_weights(const InnerProduct& op, const BoundTensor& dy, const BoundTensor& x,
                      const Arithmetic& arithmetic, BoundTensor& dw);

/// Reduces `elements` of a tensor of `type` to one.
Bound reduced(const Reduce& op, const std::vector<Bound>& elements, DType type,
              const Arithmetic& arithmetic);

/// Their sum over `count`.
Bound mean_of(const std::vector<Bound>& elements, Int count, DType type,
              const Arithmetic& arithmetic);

/// The flat indices of `shape`, in one list for each element of `kept`, which is `shape` with the
/// axes to run along set to 1.
std::vector<std::vector<Int>> slices(const Shape& shape, const Shape& kept);

/// One element of a normalization.
Bound normalized(const Real& x, const Real& mean, const Real& inverse_deviation, const Real& scale,
                 const Real& shift);

/// Those that a window of a pooling meets.
struct Cells {
  std::vector<Int> real;  ///< Positions inside the input.
  Int padded = 0;         ///< How many lie inside the input or its padding.
};
/// Along one spatial axis, which has `size` of them.
Cells cells_along(const Pool& pool, Int axis, Int size, Int window);
Cells cells_of(const Pool& pool, const Shape& plane, const Index& window);

/// The flat indices of `x` that share each mean and variance.
std::vector<std::vector<Int>> populations(const Normalization& norm, const Shape& x);

}  // namespace tensorcheck
