#include "reference/operators/quantization.h"

#include <cmath>

namespace tensorcheck {
namespace {

std::vector<Shape> shapes_with_coefficients(const HasCoefficients auto& op,
                                            std::span<const Shape> operands) {
  require(operands.size() == 1, "scales and zero points apply to one operand");
  for (const Coefficients* coefficients : {&op.scale, &op.zero_point}) {
    if (!coefficients->empty()) validate_mask(coefficients->mask, operands[0]);
    for (const double value : coefficients->values)
      require(std::isfinite(value), "a scale or zero point must be finite");
  }
  for (const double value : op.zero_point.values)
    require(value == round_to(value, DType::s32), "a zero point must be a 32-bit integer");
  return {operands[0]};
}

}  // namespace

Tensor Coefficients::tensor(const Shape& result, DType dtype) const {
  Tensor all(TensorType{dtype, masked(result, mask)});
  for (Int i = 0; i < all.size(); ++i) all.set(i, values[i % values.size()]);
  return all;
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
