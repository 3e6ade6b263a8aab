#include "reference/operators/quantization.h"

#include <algorithm>
#include <cmath>

namespace tensorcheck {
namespace {

Int group_along(const Coefficients& coefficients, const Shape& shape, Int dimension) {
  const Int position = dimension - rank(shape) + rank(coefficients.groups);
  return position < 0 ? 1 : coefficients.groups[position];
}

Int groups_along(const Coefficients& coefficients, const Shape& shape, Int dimension) {
  const Int group = group_along(coefficients, shape, dimension);
  return (shape[dimension] + group - 1) / group;
}

/// The place among the stored ones of element `i` of those that are written out.
Int stored_position(const Coefficients& coefficients, const Shape& varying, Int i) {
  if (coefficients.groups.empty()) return i;
  Int position = 0;
  Int stride = 1;
  for (Int d = rank(varying) - 1; d >= 0; i /= varying[d--]) {
    position += i % varying[d] / group_along(coefficients, varying, d) * stride;
    stride *= groups_along(coefficients, varying, d);
  }
  return position;
}

void validate(const Coefficients& coefficients, const Shape& shape) {
  if (coefficients.empty()) return;
  validate_mask(coefficients.mask, shape);
  require(rank(coefficients.groups) <= rank(shape), "there are more group sizes than dimensions");
  for (const Int group : coefficients.groups)
    require(group > 0 && group <= max_parameter, "the size of a group is out of range");
  require(!coefficients.by_value || coefficients.mask == 0,
          "only one scale or zero point can be passed by value");
  for (const double value : coefficients.values) {
    require(std::isfinite(value), "a scale or zero point must be finite");
    require(!coefficients.dtype || round_to(value, *coefficients.dtype) == value,
            "a scale or zero point does not fit its type");
  }
}

std::vector<Shape> shapes_with_coefficients(const HasCoefficients auto& op,
                                            std::span<const Shape> operands) {
  require(operands.size() == 1, "scales and zero points apply to one operand");
  validate(op.scale, operands[0]);
  validate(op.zero_point, operands[0]);
  for (const double value : op.zero_point.values)
    require(value == round_to(value, DType::s32), "a zero point must be a 32-bit integer");
  return {operands[0]};
}

}  // namespace

Tensor Coefficients::stored(const Shape& shape, DType usual) const {
  const Shape varying = masked(shape, mask);
  Shape counts = varying;
  for (Int d = 0; d < rank(counts); ++d) counts[d] = groups_along(*this, varying, d);
  Tensor all(TensorType{dtype.value_or(usual), counts});
  for (Int i = 0; i < all.size(); ++i) all.set(i, values[i % values.size()]);
  return all;
}

Tensor Coefficients::tensor(const Shape& shape, DType type) const {
  Tensor all(TensorType{type, masked(shape, mask)});
  const Int length = shape.empty() ? 1 : all.shape().back();
  const Int group = groups.empty() ? 1 : groups.back();
  for (Int row = 0; row < all.size(); row += length) {
    std::size_t next = stored_position(*this, all.shape(), row) % values.size();
    for (Int first = 0; first < length; first += group) {
      for (Int i = first; i < std::min(first + group, length); ++i) all.set(row + i, values[next]);
      if (++next == values.size()) next = 0;
    }
  }
  return all;
}

double Coefficients::at(const Shape& varying, Int i) const {
  return values[stored_position(*this, varying, i) % values.size()];
}

std::vector<Shape> result_shapes(const Dequantize& op, std::span<const Shape> operands) {
  return shapes_with_coefficients(op, operands);
}

std::vector<Shape> result_shapes(const Quantize& op, std::span<const Shape> operands) {
  return shapes_with_coefficients(op, operands);
}

void validate_mask(Int mask, const Shape& result) {
  require(mask >= 0 && mask < Int{1} << rank(result),
          "a mask names a dimension that the result lacks");
}

}  // namespace tensorcheck
