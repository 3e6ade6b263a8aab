#pragma once

// The operators of large programs in vector code. Each lane takes the steps of the naive kernel, in
// its order and in f64, so the bounds are the same to the last bit and have no error of their own.
// Only the sign and payload of a NaN may differ, and which zero is the value of a maximum over
// many.

#include <vector>

#include "reference/fast/programs/packed_bounds.h"
#include "reference/operators/operator.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck::fast {

/// One operator at work. The operands fit it, and none of them is empty, nor is the result.
struct Application {
  const Operator& op;
  std::vector<PackedBounds> operands;
  TensorType result;
  DType computes_in;  ///< A float type, unless it is a movement.
  /// Declares no precision, and rounds to the nearest even number.
  const Numerics& numerics;
};

/// Any movement, of operands that have the result's type.
PackedBounds moved(const Application& step);
/// `Unary`, `Binary`, `Select`, `Cast`, or a batch `Normalization` whose statistics are given.
PackedBounds mapped(const Application& step);
/// `Conv`, `MatMul` or `InnerProduct`.
PackedBounds multiplied(const Application& step);
/// A `Reduce` to the sum, the mean, the maximum or the minimum.
PackedBounds reduced(const Application& step);
PackedBounds pooled(const Application& step);
/// Not its logarithm.
PackedBounds softmax_of(const Application& step);

/// `admitted`, for each element.
PackedBounds admitted(const PackedBounds& operand, const Numerics& numerics);
/// Each finite element allows a further error, of which one part is relative to its magnitude.
PackedBounds widened(const PackedBounds& bounds, double absolute, double relative);
/// Each element that is predictable becomes exactly its value, rounded to the float `type`.
PackedBounds settled(const PackedBounds& bounds, DType type);

}  // namespace tensorcheck::fast
