#include <algorithm>
#include <list>
#include <utility>

#include "reference/kernels/graph_kernels.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

std::vector<Shape> shapes_of(const Operator& op, const Operands& operands) {
  std::vector<Shape> shapes;
  shapes.reserve(operands.size());
  for (const BoundTensor* operand : operands) shapes.push_back(operand->shape());
  return infer_shapes(op, shapes);
}

BoundTensor moved(const Operator& op, const Operands& in) {
  BoundTensor y;
  y.type = {in[0]->type.dtype, std::move(shapes_of(op, in)[0])};
  require_memory(static_cast<double>(element_count(y.shape())) * sizeof(Bound));
  const std::vector<Int> offsets = source_offsets(op, in[0]->shape(), y.shape());
  y.elements.reserve(offsets.size());
  for (const Int offset : offsets)
    y.elements.push_back(offset < 0 ? (*in[1])[0] : (*in[0])[offset]);
  return y;
}

/// The operands as the operator may see them. Those that change are kept in `copies`.
Operands admitted(Operands operands, const Numerics& numerics, std::list<BoundTensor>& copies) {
  if (numerics.non_finite && numerics.subnormals == Subnormals::kept) return operands;
  for (const BoundTensor*& operand : operands) {
    if (!is_float(operand->type.dtype)) continue;
    BoundTensor& copy = copies.emplace_back(*operand);
    for (Bound& element : copy.elements) element = admitted(element, copy.type.dtype, numerics);
    operand = &copy;
  }
  return operands;
}

/// A bound includes numbers between those of its type. A cast must not carry them into a wider
/// type, where they would hide that precision was lost.
BoundTensor on_grid(BoundTensor tensor) {
  if (!is_float(tensor.type.dtype)) return tensor;
  for (Bound& element : tensor.elements) element = representable(element, tensor.type.dtype);
  return tensor;
}

bool is_dot_product(const Operator& op) {
  const auto* pool = kernel_if<Pool>(op);
  const auto* reduce = kernel_if<Reduce>(op);
  return is_product(op) || std::holds_alternative<Fourier>(op) ||
         (pool != nullptr && pool->kind != PoolKind::max) ||
         (reduce != nullptr && reduce->kind == ReduceKind::sum);
}

/// TOSA's "Dot product accuracy requirements": an error of 2 ksb roundings of the result's type,
/// where ksb is the length, less for a wider accumulator, and no limit once the sum may overflow.
void allow_dot_product_error(BoundTensor& sums, const Arithmetic& arithmetic, DType result_type) {
  const FloatFormat& result = float_format(result_type);
  const double reduction = std::exp2((arithmetic.format().precision - result.precision) / 2.0);
  for (Int i = 0; i < sums.size(); ++i) {
    Bound& sum = sums[i];
    if (!sum.has_numbers() || std::isinf(sum.value)) continue;
    // An exact sum stays exact, unless it may be narrowed before its bias is added.
    if (!sum.definite() || reduction > 1) {
      const SumScale scale = sums.sums.empty() ? SumScale{1, std::abs(sum.value)} : sums.sums[i];
      const double length = std::ceil(scale.terms / reduction) + (reduction > 1 ? 1 : 0);
      const double allowed = 2 * length * result.unit_roundoff;
      sum = widened(sum, std::max(allowed - arithmetic.gamma(scale.terms), 0.0) * scale.magnitude);
    }
    if (sum.magnitude() > result.max_finite) sum = unpredictable(sum);
  }
}

/// After an overflow or a flush, the value in f64 may be one that no implementation gives.
void keep_values_allowed(BoundTensor& tensor) {
  for (Bound& element : tensor.elements) {
    if (!element.has_numbers()) {
      element.value = std::nan("");
    } else if (!std::isnan(element.value)) {
      element.value = std::clamp(element.value, element.low, element.high);
    }
  }
}

DType compute_type(const Operator& op, const Operands& operands, DType result_type) {
  const bool as_operands = kernel_if<Binary>(op) != nullptr && result_type == DType::boolean;
  return as_operands ? operands[0]->type.dtype : result_type;
}

bool copies_elements(const Operator& op) {
  return is_movement(op) && kernel_if<Concat>(op) == nullptr;
}

}  // namespace

std::vector<BoundTensor> evaluate(const Operator& op, const Operands& operands,
                                  const Arithmetic& arithmetic) {
  std::vector<BoundTensor> results;
  if (copies_elements(op)) {
    results.push_back(moved(op, operands));
    return results;
  }
  for (Shape& shape : shapes_of(op, operands))
    results.emplace_back(TensorType{arithmetic.type(), std::move(shape)});
  visit_operator(
      [&](const auto& kind) {
        if constexpr (requires { compute(kind, operands, arithmetic, results); }) {
          compute(kind, operands, arithmetic, results);
        } else if constexpr (requires { compute(kind, operands, arithmetic, results[0]); }) {
          compute(kind, operands, arithmetic, results[0]);
        }
      },
      op);
  return results;
}

std::vector<BoundTensor> evaluate(const Operator& op, const Operands& operands, DType result_type,
                                  const Numerics& numerics, std::optional<DType> accumulator) {
  require(!operands.empty(), "an operator needs an operand");
  std::vector<BoundTensor> results;
  if (copies_elements(op)) {
    results.push_back(converted(moved(op, operands), result_type, numerics));
    return results;
  }
  std::list<BoundTensor> copies;
  Operands seen = operands;
  if (kernel_if<Cast>(op) != nullptr) seen[0] = &copies.emplace_back(on_grid(*seen[0]));
  if (!is_movement(op) && kernel_if<Select>(op) == nullptr) seen = admitted(seen, numerics, copies);
  const Arithmetic arithmetic(accumulator.value_or(compute_type(op, operands, result_type)),
                              numerics);
  results = evaluate(op, seen, arithmetic);
  for (BoundTensor& result : results) {
    if (!arithmetic.is_integer() && is_float(result_type) && numerics.accuracy == Accuracy::tosa &&
        is_dot_product(op)) {
      allow_dot_product_error(result, arithmetic, result_type);
    }
    result.sums = {};
    result = converted(std::move(result), result_type, numerics);
    if (is_float(result_type)) keep_values_allowed(result);
  }
  return results;
}

}  // namespace tensorcheck
