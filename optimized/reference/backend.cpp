#include "optimized/reference/backend.h"

#include "reference/interpreter/kernel_bounds.h"

namespace tensorcheck {

BackendInfo ReferenceBackend::info() const {
  using enum DType;
  return {.name = "reference",
          .isas = {{.dtypes = {f32, f16, bf16, f64, s8, u8, s32}, .validated = true}},
          .scopes = for_every_family({.breadth = Breadth::full})};
}

void ReferenceBackend::for_each_kernel(const Problem& problem, Int,
                                       const std::function<bool(const Kernel&)>& visit) {
  visit({"reference", plain_placements(problem), [&](std::span<const Buffer> buffers, Workspace&) {
           std::vector<Tensor> inputs;
           for (const Buffer& buffer : buffers) inputs.push_back(buffer.gather());
           const std::vector<BoundTensor> outputs = evaluate(problem.graph(), inputs, Numerics());
           for (std::size_t i = 0; i < outputs.size(); ++i) {
             if (outputs[i].size() > 0) buffers[i].scatter(outputs[i].values());
           }
         }});
}

}  // namespace tensorcheck
