#include <algorithm>

#include "optimized/onednn/names.h"

namespace tensorcheck::onednn {
namespace {

/// "Quantization": groups are of the last two dimensions, and divide them.
Shape library_groups(const Coefficients& values, const Shape& shape) {
  if (std::ranges::count(values.groups, 1) == rank(values.groups)) return {};
  if (rank(values.groups) != 2) throw Unsupported("groups other than of the last two dimensions");
  const Shape varying = masked(shape, values.mask);
  for (const Int d : {0, 1}) {
    if (varying[rank(shape) - 2 + d] % values.groups[d] != 0)
      throw Unsupported("groups that do not divide their dimension");
  }
  return values.groups;
}

/// The mask in the dimensions of the argument's own description.
Int coefficient_mask(const Primitive& problem, const PrimitiveArgument& argument,
                     const Coefficients& values) {
  const bool weights =
      problem.is_product() && argument.role == Role::operand && argument.index == 1;
  if (!values.groups.empty()) {
    const auto* const matmul = std::get_if<MatMul>(&problem.op);
    if (matmul != nullptr
            ? *matmul != MatMul() || rank(argument.type.shape) != rank(problem.results[0].shape)
            : weights)
      throw Unsupported("groups of a tensor that oneDNN has in another shape");
    return values.mask;
  }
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
    if (!operand.scale.is_plain() || !result.scale.is_plain())
      throw Unsupported("oneDNN 2 has only plain scales");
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
                      values.stored(values.groups.empty() ? shape : spec.shape,
                                    zero_points ? DType::s32 : DType::f32),
                      library_groups(values, spec.shape), values.by_value});
      if (major_version < 3 && !list.back().is_plain())
        throw Unsupported("oneDNN 2 has only plain scales and zero points");
    };
    if (!spec.zero_point.empty()) add(true, spec.zero_point);
    if (!spec.scale.empty() && scales_by_operand) add(false, spec.scale);
    needs_output_scales = needs_output_scales || (!spec.scale.empty() && !scales_by_operand);
  }
  if (needs_output_scales) list.push_back(output_scales(problem));
  return list;
}

Slot rounded_slot(const Primitive& problem) {
  const std::vector<PrimitiveArgument> arguments = problem.arguments();
  return slot_of(problem, *std::ranges::find(arguments, true, &Argument::written));
}

}  // namespace tensorcheck::onednn
