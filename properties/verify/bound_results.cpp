#include "properties/verify/bound_results.h"

namespace tensorcheck {

std::vector<BoundInterpreter::Shared> bound_results(const Graph& graph, const Numerics& numerics,
                                                    const std::vector<Tensor>& inputs) {
  std::vector<BoundInterpreter::Shared> arguments;
  arguments.reserve(inputs.size());
  for (const Tensor& input : inputs) arguments.push_back(std::make_shared<BoundTensor>(input));
  BoundInterpreter interpreter(graph, numerics, arguments);
  interpreter.finish();
  return interpreter.read(graph.body.results);
}

}  // namespace tensorcheck
