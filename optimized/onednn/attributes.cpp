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
                     steps.append_sum(
                         static_cast<float>(sum.scale), static_cast<std::int32_t>(sum.zero_point),
                         sum.dtype ? data_type(*sum.dtype) : dnnl::memory::data_type::undef);
                   },
                   [&](const Unary& op) {
                     append_eltwise(steps, algorithm(op, false), static_cast<float>(op.alpha),
                                    static_cast<float>(op.beta));
                   },
                   [&](const BinaryPostOp& op) {
                     const MemoryDesc& tensor = *next_tensor++;
                     if (op.function == BinaryFunction::prelu) {
                       // Its other primitives neither document it nor count its input.
                       if (DNNL_VERSION_MAJOR < 3 && !std::holds_alternative<Conv>(problem.op))
                         throw Unsupported("oneDNN 2 has the prelu post-op only for convolutions");
                       return steps.append_prelu(static_cast<int>(op.mask));
                     }
                     steps.append_binary(algorithm(algorithm_name(op.function)), tensor);
                   },
               },
               step);
  }
  return steps;
}

void set_quantization(dnnl::primitive_attr& attributes, int slot, const Quantization& entry) {
  const int mask = static_cast<int>(entry.mask);
  if (!entry.is_plain()) {
    const std::string setter =
        std::string("dnnl_primitive_attr_set_") + (entry.zero_points ? "zero_points" : "scales");
    const auto set = [&](const std::string& function, auto... rest) {
      call_recent(function.c_str(), attributes.get(), slot, mask,
                  static_cast<int>(entry.groups.size()), entry.groups.data(),
                  data_type(entry.values.dtype()), rest...);
    };
    entry.on_host ? set(setter + "_v2", 1) : set(setter);
  } else if (entry.zero_points) {
    set_zero_points(attributes, slot, mask);
  } else {
    const std::vector<double> values = entry.values.values();
    set_scales(attributes, slot, mask, std::vector<float>(values.begin(), values.end()));
  }
}

/// The enumerators of `FloatMath` and `SumType` have the values of oneDNN's.
void set_modes(Attributes& attributes, const Primitive& problem) {
  const Modes& modes = problem.modes;
  auto* const handle = attributes.primitive.get();
  if (modes.converts_integers) {
    call_recent("dnnl_primitive_attr_set_fpmath_mode_v2", handle, modes.float_math, 1);
  } else if (modes.float_math != FloatMath::strict) {
    dnnl::error::wrap_c_api(dnnl_primitive_attr_set_fpmath_mode(
                                handle, static_cast<dnnl_fpmath_mode_t>(modes.float_math)),
                            "the fpmath mode");
  }
  if (modes.sums != SumType::strict)
    call_recent("dnnl_primitive_attr_set_accumulation_mode", handle, modes.sums);
  if (modes.rounds_stochastically) {
    constexpr int stochastic = 1;
    constexpr int seed_slot = 508;  // DNNL_ARG_ATTR_ROUNDING_SEED
    call_recent("dnnl_primitive_attr_set_rounding", handle, slot_id(rounded_slot(problem)),
                stochastic);
    attributes.runtime_values.push_back({seed_slot, "the seed", Tensor({DType::s32, {1}}, {1})});
  }
}

}  // namespace

Attributes attributes_of(const Primitive& problem, const std::vector<MemoryDesc>& tensors) {
  Attributes attributes;
  // The scratchpad is ours to allocate, so that it has guards.
  attributes.primitive.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.primitive.set_post_ops(post_ops_of(problem, tensors));
  for (const Quantization& entry : quantization_of(problem, DNNL_VERSION_MAJOR)) {
    const int slot = entry.slot.name.empty() ? 0 : slot_id(entry.slot);
    set_quantization(attributes.primitive, slot, entry);
    if (entry.zero_points) {
      attributes.runtime_values.push_back(
          {DNNL_ARG_ATTR_ZERO_POINTS | slot, "zero points", entry.values, entry.on_host});
    } else if (!is_version_2) {
      attributes.runtime_values.push_back(
          {scales_slot | slot, "scales", entry.values, entry.on_host});
    }
  }
  set_modes(attributes, problem);
  return attributes;
}

}  // namespace tensorcheck::onednn
