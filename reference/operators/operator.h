#pragma once

#include <string>
#include <variant>

#include "reference/operators/accumulation.h"
#include "reference/operators/fixed_point.h"
#include "reference/operators/floats.h"
#include "reference/operators/fourier.h"
#include "reference/operators/gradient.h"
#include "reference/operators/indexing.h"
#include "reference/operators/integers.h"
#include "reference/operators/kernel_operator.h"
#include "reference/operators/movement.h"
#include "reference/operators/quantization.h"
#include "reference/operators/remainder.h"
#include "reference/operators/resize.h"
#include "reference/operators/words.h"

namespace tensorcheck {

/// What a node of a graph computes. Any alternative of `KernelOperator` converts to it.
using Operator =
    std::variant<KernelOperator, Reshape, Transpose, Slice, Pad, Reverse, Tile, ArgMax, Gather,
                 Scatter, Table, Rescale, ShiftedProduct, FixedPointAverage, Resize, Fourier,
                 Remainder, Dequantize, Quantize, AddBias, Accumulate, LayerGradient, BiasGradient,
                 UnaryGradient, Gradient, Narrow, Take, Put, Sort, Truncate, FloorDivision,
                 Reinterpret, WordOperation, Precondition, Assumed, Either, CopySign,
                 FusedMultiplyAdd, DirectedCast>;

/// `op` as the kernel operator `Kind`, or null.
template <class Kind>
const Kind* kernel_if(const Operator& op) {
  return std::get_if<Kind>(std::get_if<KernelOperator>(&op));
}

/// Calls `visitor` with the operator as its own struct.
template <class Visitor>
decltype(auto) visit_operator(Visitor visitor, const Operator& op) {
  return std::visit(
      Overloaded{[&](const KernelOperator& kernel) { return std::visit(visitor, kernel); },
                 [&](const auto& kind) { return visitor(kind); }},
      op);
}

/// The shape rule of whichever operator this is. Throws ShapeError.
std::vector<Shape> infer_shapes(const Operator& op, std::span<const Shape> operands);

/// "conv", "transpose", or for an elementwise operator its function, such as "relu".
std::string operator_name(const Operator& op);

/// Whether it only moves elements.
bool is_movement(const Operator& op);
/// Whether each element of the result rests on one element of each operand.
bool is_elementwise(const Operator& op);
bool is_comparison(const Operator& op);
/// Whether it gives integers, whatever its operands are.
bool gives_integers(const Operator& op);
/// Whether each element of the result is a sum of products of the first two operands.
bool is_product(const Operator& op);

/// For operands that fit, and the shape `y` of the first result. An operator that states no
/// independence of its own is computed whole.
Independence independence_of(const Operator& op, std::span<const Shape> operands, const Shape& y);
/// About how many terms go into one element of `y`.
Int terms_of(const Operator& op, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
