#include "optimized/onednn/names.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace tensorcheck::onednn {
namespace {

Layout with_leading_dimensions(Layout layout, Int added, Int old_rank) {
  if (layout.any) return layout;
  std::vector<Int> order = Layout().full_order(added);
  for (const Int d : layout.full_order(old_rank)) order.push_back(d + added);
  layout.order = order;
  for (Block& block : layout.blocks) block.dimension += added;
  if (!layout.gaps.empty()) layout.gaps = joined(Shape(added, 0), layout.gaps);
  return layout.normalized();
}

/// [O, ...] becomes [groups, O / groups, ...] with every element in its place.
void split_groups(Description& weights, Int groups) {
  Layout& layout = weights.layout;
  const auto on_outputs = [](const Block& block) { return block.dimension == 0; };
  if (std::ranges::any_of(layout.blocks, on_outputs)) throw Unsupported("blocked grouped weights");
  layout = with_leading_dimensions(layout, 1, rank(weights.shape));
  if (!layout.order.empty()) {
    layout.order.erase(layout.order.begin());
    layout.order.insert(std::ranges::find(layout.order, 1), 0);
  }
  weights.shape[0] /= groups;
  weights.shape = joined({groups}, weights.shape);
}

void swap_last_two(Description& matrix) {
  const Int last = rank(matrix.shape) - 1;
  const auto swapped = [&](Int d) { return d < last - 1 ? d : 2 * last - 1 - d; };
  std::swap(matrix.shape[last - 1], matrix.shape[last]);
  Layout& layout = matrix.layout;
  if (layout.any) layout = {};
  layout.order = layout.full_order(last + 1);
  for (Int& d : layout.order) d = swapped(d);
  for (Block& block : layout.blocks) block.dimension = swapped(block.dimension);
  if (!layout.gaps.empty()) std::swap(layout.gaps[last - 1], layout.gaps[last]);
  layout = layout.normalized();
}

}  // namespace

std::optional<std::string> eltwise_name(UnaryFunction function) {
  using F = UnaryFunction;
  if (function > F::mish) return std::nullopt;
  if (function == F::sigmoid) return "logistic";
  if (function == F::hard_swish) return "hardswish";
  return function == F::hard_sigmoid ? "hardsigmoid" : name(function);
}

std::string algorithm_name(const Unary& op, bool from_result) {
  const auto word = eltwise_name(op.function);
  if (!word) throw Unsupported("oneDNN has no " + name(op.function));
  return "eltwise_" + *word + (from_result ? "_use_dst_for_bwd" : "");
}

std::string algorithm_name(BinaryFunction function) {
  if (function > BinaryFunction::ne) throw Unsupported("oneDNN has no binary " + name(function));
  return "binary_" + name(function);
}

std::string algorithm_name(PoolKind kind) {
  constexpr std::array words{"max", "avg_exclude_padding", "avg_include_padding"};
  return std::string("pooling_") + words.at(static_cast<std::size_t>(kind));
}

std::string algorithm_name(ReduceKind kind) {
  constexpr std::array words{"sum",
                             "mean",
                             "mul",
                             "max",
                             "min",
                             "norm_lp_max",
                             "norm_lp_sum",
                             "norm_lp_power_p_max",
                             "norm_lp_power_p_sum"};
  return std::string("reduction_") + words.at(static_cast<std::size_t>(kind));
}

std::string algorithm_name(const Softmax& op) {
  return op.logarithm ? "softmax_log" : "softmax_accurate";
}

std::string algorithm_name(Interpolation interpolation) {
  return "resampling_" + name(interpolation);
}

std::string algorithm_name(Neighbourhood neighbourhood) {
  return neighbourhood == Neighbourhood::across ? "lrn_across_channels" : "lrn_within_channel";
}

std::vector<Description> describe(const Primitive& problem) {
  std::vector<Description> tensors;
  for (const PrimitiveArgument& argument : problem.arguments()) {
    tensors.push_back({argument.type.dtype, argument.type.shape, argument.layout});
    if (argument.role != Role::operand && argument.role != Role::result) continue;
    tensors.back().runtime_dims =
        (argument.role == Role::operand ? problem.operands : problem.results)[argument.index]
            .runtime_dims;
  }
  if (const auto* conv = std::get_if<Conv>(&problem.op); conv != nullptr && conv->groups > 1) {
    split_groups(tensors[1], conv->groups);
  }
  if (const auto* matmul = std::get_if<MatMul>(&problem.op)) {
    if (matmul->transpose_a) swap_last_two(tensors[0]);
    if (matmul->transpose_b) swap_last_two(tensors[1]);
  }
  const Family family = family_of(problem);
  const bool broadcasts =
      family == Family::matmul || family == Family::binary || family == Family::prelu;
  const Int least_rank = broadcasts ? std::max<Int>(rank(problem.results[0].shape), 1) : 1;
  for (Description& tensor : tensors) {
    const Int added = least_rank - rank(tensor.shape);
    if (added <= 0) continue;
    tensor.layout = with_leading_dimensions(tensor.layout, added, rank(tensor.shape));
    tensor.shape = joined(Shape(added, 1), tensor.shape);
  }
  return tensors;
}

WindowLists lists_of(const Window& window) {
  WindowLists lists;
  for (const WindowAxis& axis : window) {
    lists.strides.push_back(axis.stride);
    lists.dilations.push_back(axis.dilation - 1);
    lists.before.push_back(axis.pad_before);
    lists.after.push_back(axis.pad_after);
  }
  return lists;
}

Pool with_plain_window(const Pool& pool, const Shape& source) {
  Pool plain{.kind = pool.kind, .kernel = pool.kernel, .window = pool.window};
  for (Int d = 0; d < rank(pool.adaptive); ++d) {
    if (source[d + 2] % pool.adaptive[d] != 0)
      throw Unsupported("adaptive windows of unequal size");
    plain.kernel.resize(d + 1);
    plain.window.resize(d + 1);
    plain.kernel[d] = source[d + 2] / pool.adaptive[d];
    plain.window[d] = {.stride = plain.kernel[d]};
  }
  for (Int d = 0; pool.ceil_mode && pool.adaptive.empty() && d < rank(pool.kernel); ++d) {
    WindowAxis& axis = plain.window[d];
    const Int windows = axis.window_count(source[d + 2], pool.kernel[d], true);
    const Int overhang =
        axis.position(windows - 1, pool.kernel[d] - 1) + 1 - source[d + 2] - axis.pad_after;
    if (overhang <= 0) continue;
    axis.pad_after += overhang;
    if (pool.kind != PoolKind::average_padded) continue;
    // The overhang must stay out of the divisor, and oneDNN counts all padding or none.
    const auto padded = [](const WindowAxis& other) {
      return other.pad_before > 0 || other.pad_after > 0;
    };
    if (std::ranges::any_of(pool.window, padded))
      throw Unsupported("ceil mode with the padding counted");
    plain.kind = PoolKind::average;
  }
  return plain;
}

bool is_training(const Primitive& problem) {
  const auto* norm = std::get_if<Normalization>(&problem.op);
  if (norm == nullptr || norm->statistics == Statistics::given)
    return problem.pass != Pass::inference;
  return norm->statistics == Statistics::returned;
}

Slot slot_of(const Primitive& problem, const PrimitiveArgument& argument) {
  const int index = static_cast<int>(argument.index);
  const Family family = family_of(problem);
  if (argument.role == Role::post_op) {
    const BinaryFunction function = std::get<BinaryPostOp>(problem.post_ops[index]).function;
    return {.name = function == BinaryFunction::prelu ? "WEIGHTS" : "SRC_1", .post_op = index};
  }
  if (argument.role == Role::saved) return {"DST"};
  if (index == 1 && family == Family::prelu) return {argument.written ? "DIFF_WEIGHTS" : "WEIGHTS"};
  if (argument.role == Role::operand && (family == Family::concat || family == Family::sum)) {
    return {"MULTIPLE_SRC", index};
  }
  if (argument.role == Role::operand && family == Family::binary)
    return {"SRC_" + std::to_string(index)};
  if (argument.role == Role::operand && problem.is_backward() && problem.from_result)
    return {"DST"};
  std::string word = argument.name;
  for (char& letter : word) letter = static_cast<char>(std::toupper(letter));
  const bool gradient =
      problem.is_backward() &&
      (argument.role == Role::operand ? argument.written
                                      : argument.role == Role::result && index == 0);
  return {gradient ? "DIFF_" + word : word};
}

}  // namespace tensorcheck::onednn
