#include "reference/graph/executor.h"

#include <utility>

namespace tensorcheck {

std::vector<Tensor> Executor::run(const Operator& op, const std::vector<const Tensor*>& operands,
                                  DType dtype) {
  std::vector<Shape> shapes;
  shapes.reserve(operands.size());
  for (const Tensor* operand : operands) shapes.push_back(operand->shape());
  std::vector<TensorType> results;
  for (Shape& shape : infer_shapes(op, shapes)) results.push_back({dtype, std::move(shape)});
  return execute(op, operands, results);
}

}  // namespace tensorcheck
