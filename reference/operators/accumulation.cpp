#include "reference/operators/accumulation.h"

#include <algorithm>

namespace tensorcheck {

double Accumulate::as_read(double earlier) const {
  if (stored == read_as) return earlier;
  const Tensor bits({stored, {}}, {earlier});
  Tensor read(TensorType{read_as, {}});
  std::ranges::copy(bits.bytes(), read.bytes().begin());
  return read.at(0);
}

std::vector<Shape> result_shapes(const AddBias& op, std::span<const Shape> operands) {
  require(operands.size() == 2, "a bias is added to one operand");
  const Shape& x = operands[0];
  require(op.per_channel ? rank(x) >= 2 && operands[1] == Shape{x[1]}
                         : broadcast_shape(x, operands[1]) == x,
          "the bias does not fit the operand");
  return {x};
}

std::vector<Shape> result_shapes(const Accumulate& op, std::span<const Shape> operands) {
  require(op.stored == op.read_as ||
              (bit_width(op.stored) == bit_width(op.read_as) && !is_packed(op.stored)),
          "a sum can take its buffer only for a type of the same number of bytes");
  require(operands.size() == 2 && operands[0] == operands[1],
          "accumulating takes two operands of one shape");
  return {operands[0]};
}

Independence independence(const AddBias& op, std::span<const Shape> operands, const Shape& y) {
  Independence apart = mixing_along({}, operands, y);
  if (op.per_channel) apart.operands[1] = {1};
  return apart;
}

}  // namespace tensorcheck
