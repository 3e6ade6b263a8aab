#include <utility>

#include "reference/kernels/kernels.h"

namespace tensorcheck {

std::vector<BoundTensor> evaluate(const KernelOperator& op, const Operands& operands,
                                  const Arithmetic& arithmetic) {
  std::vector<Shape> shapes;
  shapes.reserve(operands.size());
  for (const BoundTensor* operand : operands) shapes.push_back(operand->shape());
  std::vector<BoundTensor> results;
  for (Shape& shape :
       std::visit([&](const auto& kind) { return result_shapes(kind, shapes); }, op)) {
    results.emplace_back(TensorType{arithmetic.type(), std::move(shape)});
  }
  std::visit(
      Overloaded{[&](const Normalization& norm) { compute(norm, operands, arithmetic, results); },
                 [&](const auto& kind) { compute(kind, operands, arithmetic, results[0]); }},
      op);
  return results;
}

}  // namespace tensorcheck
