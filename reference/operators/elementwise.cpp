#include "reference/operators/elementwise.h"

#include <bit>
#include <cstdint>
namespace tensorcheck {

bool Unary::operator==(const Unary& other) const {
  const auto bits = [](double parameter) { return std::bit_cast<std::uint64_t>(parameter); };
  return function == other.function && bits(alpha) == bits(other.alpha) &&
         bits(beta) == bits(other.beta) && nan_mode == other.nan_mode;
}

std::vector<Shape> result_shapes(const Unary&, std::span<const Shape> operands) {
  require(operands.size() == 1, "a unary function takes one operand");
  return {operands[0]};
}

std::vector<Shape> result_shapes(const Binary&, std::span<const Shape> operands) {
  require(operands.size() == 2, "a binary function takes two operands");
  return {broadcast_shape(operands[0], operands[1])};
}

std::vector<Shape> result_shapes(const Select&, std::span<const Shape> operands) {
  require(operands.size() == 3, "a selection takes two choices and a condition");
  return {broadcast_shape(broadcast_shape(operands[0], operands[1]), operands[2])};
}

std::vector<Shape> result_shapes(const Cast&, std::span<const Shape> operands) {
  require(operands.size() == 1, "a cast takes one operand");
  return {operands[0]};
}

std::vector<Shape> result_shapes(const Narrow& narrow, std::span<const Shape> operands) {
  require(operands.size() == 1 && is_float(narrow.dtype),
          "narrowing takes one operand and a float type");
  return {operands[0]};
}

std::vector<Shape> result_shapes(const WeightedSum& sum, std::span<const Shape> operands) {
  require(!operands.empty() && operands.size() == sum.weights.size(),
          "a sum takes one weight for each of its operands");
  for (const Shape& shape : operands) {
    require(shape == operands[0], "the operands of a sum must have one shape");
  }
  return {operands[0]};
}

}  // namespace tensorcheck
