#include "reference/interpreter/kernel_bounds.h"

#include <algorithm>
#include <utility>

#include "reference/interpreter/interpreter.h"
#include "reference/kernels/fused.h"

namespace tensorcheck {

std::vector<BoundTensor> evaluate(const KernelGraph& graph, const std::vector<Tensor>& inputs,
                                  const Numerics& numerics,
                                  std::optional<BoundTensor> first_result) {
  return evaluate_in(graph, inputs, FusedArithmetic(graph, numerics), std::move(first_result));
}

std::vector<BoundTensor> evaluate_in(const KernelGraph& graph, const std::vector<Tensor>& inputs,
                                     const FusedArithmetic& arithmetic,
                                     std::optional<BoundTensor> first_result) {
  const auto shared = [](BoundTensor tensor) {
    return std::make_shared<const BoundTensor>(std::move(tensor));
  };
  std::vector<std::shared_ptr<const BoundTensor>> loaded;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!graph.arguments[i].read) continue;
    const DType type = graph.types[graph.body.arguments[loaded.size()]].dtype;
    loaded.push_back(shared(arithmetic.loaded(inputs[i], type)));
  }
  Interpreter<BoundTensor, const FusedArithmetic*> interpreter(graph, &arithmetic,
                                                               std::exchange(loaded, {}));
  if (first_result) interpreter.step(shared(std::move(*first_result)));
  interpreter.finish();

  std::vector<BoundTensor> outputs(graph.arguments.size());
  for (Int i = 0; i < std::ssize(outputs); ++i) {
    const Argument& argument = graph.arguments[i];
    if (!argument.written) continue;
    const ValueId value = graph.stored_in(i);
    outputs[i] = arithmetic.stored(value, *interpreter[value], argument.type.dtype);
  }
  return outputs;
}

}  // namespace tensorcheck
