#include "optimized/onednn/adapter.h"

namespace tensorcheck::onednn {
namespace {

dnnl::post_ops post_ops_of(const Primitive& problem, const std::vector<MemoryDesc>& tensors) {
  dnnl::post_ops steps;
  if (has_relu_flag(problem)) return steps;
  auto next_tensor = tensors.begin() + std::ssize(problem.operands) + std::ssize(problem.results);
  for (const PostOp& step : problem.post_ops) {
    std::visit(Overloaded{
                   [&](const SumPostOp& sum) {
                     steps.append_sum(static_cast<float>(sum.scale),
                                      static_cast<std::int32_t>(sum.zero_point));
                   },
                   [&](const Unary& op) {
                     append_eltwise(steps, algorithm(op, false), static_cast<float>(op.alpha),
                                    static_cast<float>(op.beta));
                   },
                   [&](const BinaryPostOp& op) {
                     steps.append_binary(algorithm(algorithm_name(op.function)), *next_tensor++);
                   },
               },
               step);
  }
  return steps;
}

}  // namespace

Attributes attributes_of(const Primitive& problem, const std::vector<MemoryDesc>& tensors) {
  Attributes attributes;
  // The scratchpad is ours to allocate, so that it has guards.
  attributes.primitive.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.primitive.set_post_ops(post_ops_of(problem, tensors));
  for (const Quantization& entry : quantization_of(problem, DNNL_VERSION_MAJOR)) {
    const int slot = entry.slot.name.empty() ? 0 : slot_id(entry.slot);
    const int mask = static_cast<int>(entry.mask);
    if (entry.zero_points) {
      set_zero_points(attributes.primitive, slot, mask);
      attributes.runtime_values.push_back(
          {DNNL_ARG_ATTR_ZERO_POINTS | slot, "zero points", entry.values});
      continue;
    }
    const std::vector<double> values = entry.values.values();
    set_scales(attributes.primitive, slot, mask, std::vector<float>(values.begin(), values.end()));
    if (!is_version_2)
      attributes.runtime_values.push_back({scales_slot | slot, "scales", entry.values});
  }
  return attributes;
}

}  // namespace tensorcheck::onednn
