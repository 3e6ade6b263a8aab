#include "properties/verify/arguments.h"

#include <memory>
#include <utility>

namespace tensorcheck {

Kernels quickest_kernels(const Graph& graph) {
  // The naive kernels take about a tenth of a millisecond for it.
  constexpr double least_work = 0x1p14;
  return graph.work() < least_work ? Kernels::naive : Kernels::vectorized;
}

Arguments::Arguments(const std::vector<Tensor>& inputs, Kernels to_run) : kernels(to_run) {
  values.reserve(inputs.size());
  for (const Tensor& input : inputs)
    values.push_back(
        std::make_shared<const StoredBounds>(stored(BoundSemantics{{}, kernels}, input)));
}

ProgramInterpreter Arguments::start(const Graph& graph, const Numerics& numerics,
                                    ProgramInterpreter::Adjustment adjust) const {
  return {graph, {numerics, kernels}, values, std::move(adjust)};
}

}  // namespace tensorcheck
