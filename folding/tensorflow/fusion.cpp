#include "folding/tensorflow/fusion.h"

#include <cmath>

#include "support/text.h"

namespace tensorcheck {

bool is_one_of(mlir::Operation* op, std::string_view names, unsigned operands) {
  return op != nullptr && op->getNumOperands() == operands && op->getNumResults() == 1 &&
         matches(names, std::string(name_of(op)));
}

mlir::Operation* sole_producer(mlir::Value value, std::string_view names, unsigned operands) {
  mlir::Operation* const op = value.getDefiningOp();
  return value.hasOneUse() && is_one_of(op, names, operands) ? op : nullptr;
}

std::optional<Tensor> f32_constant(mlir::Value value) {
  return dtype_of(value) == DType::f32 ? tensor_of(value) : std::nullopt;
}

std::optional<WithConstant> split_constant(mlir::Operation* binary) {
  if (!is_one_of(binary, "*", 2)) return std::nullopt;
  for (const unsigned side : {1, 0}) {
    if (auto constant = f32_constant(binary->getOperand(side))) {
      return WithConstant{binary->getOperand(1 - side), std::move(*constant), side};
    }
  }
  return std::nullopt;
}

std::optional<Tensor> per_channel(const Tensor& constant, Int channels) {
  const Int length = constant.shape().empty() ? 1 : constant.shape().back();
  if (constant.size() == 0 || (length != 1 && length != channels) || constant.size() != length) {
    return std::nullopt;
  }
  Tensor vector({DType::f32, {length}});
  for (Int i = 0; i < length; ++i) vector.set(i, constant.at(i));
  return vector;
}

std::optional<Tensor> combined(const Tensor& tensor, char sign, const Tensor& vector,
                               Int trailing) {
  const Shape aligned = joined(vector.shape(), Shape(trailing, 1));
  Tensor result({DType::f32, broadcast_shape(tensor.shape(), aligned)});
  const std::vector<Int> left = broadcast_offsets(tensor.shape(), result.shape());
  const std::vector<Int> right = broadcast_offsets(aligned, result.shape());
  for (Int i = 0; i < result.size(); ++i) {
    const double a = tensor.at(left[i]);
    const double b = vector.at(right[i]);
    const double value = sign == '+' ? a + b : sign == '-' ? a - b : sign == '*' ? a * b : a / b;
    result.set(i, value);
    const bool underflows =
        std::abs(value) < float_format(DType::f32).min_normal && result.at(i) != value;
    if (!std::isfinite(result.at(i)) || !std::isfinite(b) || underflows) return std::nullopt;
  }
  return result;
}

}  // namespace tensorcheck
