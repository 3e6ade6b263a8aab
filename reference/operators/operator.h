#pragma once

#include <string>
#include <variant>

#include "reference/operators/fixed_point.h"
#include "reference/operators/fourier.h"
#include "reference/operators/indexing.h"
#include "reference/operators/kernel_operator.h"
#include "reference/operators/movement.h"
#include "reference/operators/remainder.h"
#include "reference/operators/resize.h"

namespace tensorcheck {

/// What a node of a graph computes. Any alternative of `KernelOperator` converts to it.
using Operator = std::variant<KernelOperator, Reshape, Transpose, Slice, Pad, Reverse, Tile, ArgMax,
                              Gather, Scatter, Table, Rescale, ShiftedProduct, FixedPointAverage,
                              Resize, Fourier, Remainder>;

/// `op` as the kernel operator `Kind`, or null.
template <class Kind>
const Kind* kernel_if(const Operator& op) {
  return std::get_if<Kind>(std::get_if<KernelOperator>(&op));
}

/// The shape rule of whichever operator this is. Throws ShapeError.
std::vector<Shape> infer_shapes(const Operator& op, std::span<const Shape> operands);

/// "conv", "transpose", or for an elementwise operator its function, such as "relu".
std::string operator_name(const Operator& op);

/// Whether it only moves elements.
bool is_movement(const Operator& op);

}  // namespace tensorcheck
