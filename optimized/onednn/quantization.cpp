#include <algorithm>

#include "optimized/onednn/names.h"

namespace tensorcheck::onednn {
namespace {

/// The mask in the dimensions of the argument's own description.
Int coefficient_mask(const Primitive& problem, const PrimitiveArgument& argument,
                     const Coefficients& values) {
  const bool weights =
      problem.is_product() && argument.role == Role::operand && argument.index == 1;
  if (values.mask == 0 || !problem.is_product() || argument.role == Role::result)
    return values.mask;
  const bool matmul = family_of(problem) == Family::matmul;
  const Int channels = matmul ? Int{1} << (rank(problem.results[0].shape) - 1) : 0b10;
  if (!weights || values.mask != channels)
    throw Unsupported("operand scales other than by output channel");
  if (matmul) return channels;
  const auto* conv = std::get_if<Conv>(&problem.op);
  return conv != nullptr && conv->groups > 1 ? 0b11 : 0b1;
}

/// oneDNN 2 has one scale, for the operator's output with its bias and before the post-ops. The
/// operands' scales become that when there is no bias, and the result's when there are no post-ops.
Quantization output_scales(const Primitive& problem) {
  const TensorSpec& result = problem.results[0];
  Int mask = result.scale.mask;
  for (const TensorSpec& operand : problem.operands) {
    mask |= operand.scale.mask;
    if (!operand.scale.empty() && problem.has_bias())
      throw Unsupported("oneDNN 2 scales the bias too");
  }
  if (!result.scale.empty() && !problem.post_ops.empty())
    throw Unsupported("oneDNN 2 has no scale after post-ops");
  Tensor combined = Coefficients{{1}, mask}.tensor(result.shape, DType::f32);
  const auto combine = [&](const Coefficients& scale, bool divides) {
    if (scale.empty()) return;
    const Tensor values = scale.tensor(result.shape, DType::f32);
    const auto source = broadcast_offsets(values.shape(), combined.shape());
    for (Int i = 0; i < combined.size(); ++i) {
      const double value = values.at(source[i]);
      combined.set(i, divides ? combined.at(i) / value : combined.at(i) * value);
    }
  };
  for (const TensorSpec& operand : problem.operands) combine(operand.scale, false);
  combine(result.scale, true);
  return {false, {}, mask, combined};
}

}  // namespace

std::vector<Quantization> quantization_of(const Primitive& problem, int major_version) {
  const Family family = family_of(problem);
  const bool scales_by_operand =
      major_version >= 3 || family == Family::binary || family == Family::concat;
  const Shape& shape = problem.results[0].shape;
  std::vector<Quantization> list;
  bool needs_output_scales = false;
  for (const PrimitiveArgument& argument : problem.arguments()) {
    if (argument.role != Role::operand && argument.role != Role::result) continue;
    const TensorSpec& spec =
        (argument.role == Role::operand ? problem.operands : problem.results)[argument.index];
    const auto add = [&](bool zero_points, const Coefficients& values) {
      list.push_back({zero_points, slot_of(problem, argument),
                      coefficient_mask(problem, argument, values),
                      values.tensor(shape, zero_points ? DType::s32 : DType::f32)});
    };
    if (!spec.zero_point.empty()) add(true, spec.zero_point);
    if (!spec.scale.empty() && scales_by_operand) add(false, spec.scale);
    needs_output_scales = needs_output_scales || (!spec.scale.empty() && !scales_by_operand);
  }
  if (needs_output_scales) list.push_back(output_scales(problem));
  return list;
}

}  // namespace tensorcheck::onednn
