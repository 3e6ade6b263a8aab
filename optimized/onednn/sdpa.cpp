// The patterns are those of "Scaled Dot-Product Attention" and "Grouped Query Attention" in the
// developer guide, and of `float_sdp_fusion` in src/graph/backend/dnnl/patterns/sdp.cpp, which
// takes a scale, an implicit causal mask, an added mask and a selecting one, in that order.

#include "optimized/onednn/sdpa.h"

#include <cmath>
#include <utility>

namespace tensorcheck::onednn {
namespace {

void require_sdpa_pattern(const Primitive& problem) {
  if (!problem.post_ops.empty()) throw Unsupported("attention with post-ops");
  const DType dtype = problem.operands[0].dtype;
  for (const PrimitiveArgument& argument : problem.arguments()) {
    const bool is_mask = argument.index == Attention::mask_operand;
    const DType own = argument.type.dtype;
    // "Scaled Dot-Product Attention", Data Types; "Add" and "Select", Supported data types.
    if (is_mask ? own != dtype && own != DType::f32 && !is_8bit(own)
                : own != dtype || (own != DType::f32 && own != DType::bf16 && own != DType::f16))
      throw Unsupported("attention in other types than all f32, all bf16 or all f16");
    if (!argument.layout.blocks.empty()) throw Unsupported("attention in a blocked layout");
    const TensorSpec& spec = (argument.read ? problem.operands : problem.results)[argument.index];
    if (!spec.scale.empty() || !spec.zero_point.empty()) throw Unsupported("quantized attention");
    if (element_count(argument.type.shape) == 0) throw Unsupported("attention of empty tensors");
  }
}

class SdpaBuilder {
 public:
  explicit SdpaBuilder(const Primitive& problem)
      : arguments_(problem.arguments()),
        op_(std::get<Attention>(problem.op)),
        sizes_(attention_sizes(problem)) {
    scores_ = sizes_.shapes(4).back();
    if (is_grouped())
      scores_ = {sizes_.batch, sizes_.groups, sizes_.heads_in_group(), sizes_.queries, sizes_.keys};
  }

  SdpaGraph finish() && {
    const Int q = argument(0);
    Int scores = apply({.kind = "MatMul", .inputs = {q, argument(1)}, .transpose_b = true});
    scores = apply({"Multiply", {scores, constant(DType::f32, {1}, {op_.scale_for(sizes_)})}});
    const Int weights =
        apply({.kind = "SoftMax", .inputs = {masked_scores(scores)}, .axis = rank(scores_) - 1},
              arguments_[0].type.dtype);
    const Int v = argument(2);
    graph_.operations.push_back({"MatMul", {weights, v}, argument(std::ssize(arguments_) - 1)});
    return std::move(graph_);
  }

 private:
  bool is_grouped() const { return sizes_.groups != 1 && sizes_.groups != sizes_.heads; }

  Int add(LogicalTensor tensor) {
    graph_.tensors.push_back(std::move(tensor));
    return std::ssize(graph_.tensors) - 1;
  }

  /// With four dimensions, or with five for the groups and the heads of each.
  Int argument(Int position) {
    const Argument& buffer = arguments_[position];
    LogicalTensor tensor{buffer.type, buffer.layout.place(buffer.type.shape).strides, position};
    auto& shape = tensor.type.shape;
    const Int extent = buffer.layout.place(shape).extent(shape);
    shape = with_rank(shape, 4);
    tensor.strides.insert(tensor.strides.begin(), shape.size() - tensor.strides.size(), extent);
    if (is_grouped()) {
      const Int groups = shape[1] == 1 ? 1 : sizes_.groups;
      shape[1] /= groups;
      tensor.strides.insert(tensor.strides.begin() + 1, tensor.strides[1] * shape[1]);
      shape.insert(shape.begin() + 1, groups);
    }
    if (!is_float(tensor.type.dtype)) tensor.type.dtype = DType::boolean;
    return add(std::move(tensor));
  }

  Int constant(DType dtype, const Shape& shape, std::vector<double> values) {
    return add({{dtype, shape}, row_major_strides(shape), std::nullopt, std::move(values)});
  }

  /// All values between the two products have the shape of the scores.
  Int apply(GraphOperation operation, DType dtype = DType::f32) {
    operation.output = add({{dtype, scores_}, row_major_strides(scores_)});
    return graph_.operations.emplace_back(std::move(operation)).output;
  }

  Int selected(Int seen, Int scores) {
    return apply({"Select",
                  {seen, scores, constant(DType::f32, with_rank({}, rank(scores_)), {-HUGE_VAL})}});
  }

  Int implicit_causal_mask(Int scores) {
    const auto index = [&](Int axis) {
      return apply({.kind = "GenIndex", .inputs = {scores}, .axis = axis}, DType::s32);
    };
    const auto shifted = [&](const char* kind, Int x, Int by) {
      return apply({kind, {x, constant(DType::s32, {1}, {static_cast<double>(by)})}}, DType::s32);
    };
    Int position = index(-2);
    if (!op_.top_left)
      position = shifted("Subtract", shifted("Add", position, sizes_.keys), sizes_.queries);
    return selected(apply({"GreaterEqual", {position, index(-1)}}, DType::boolean), scores);
  }

  /// The library generates no window, so a caller has to spell it out.
  Int explicit_band(DType dtype, double seen, double unseen) {
    std::vector<double> values;
    for (Int query = 0; query < sizes_.queries; ++query) {
      const KeyRange range = op_.keys_seen(query, sizes_);
      for (Int key = 0; key < sizes_.keys; ++key)
        values.push_back(range.contains(key) ? seen : unseen);
    }
    return constant(dtype, with_rank({sizes_.queries, sizes_.keys}, rank(scores_)),
                    std::move(values));
  }

  Int masked_scores(Int scores) {
    const bool has_mask = std::ssize(arguments_) > Attention::mask_operand + 1;
    const bool adds_mask = has_mask && is_float(arguments_[Attention::mask_operand].type.dtype);
    if (op_.causal && op_.window == 0) scores = implicit_causal_mask(scores);
    if (adds_mask) scores = apply({"Add", {scores, argument(Attention::mask_operand)}});
    if (op_.window != 0) {
      scores = adds_mask ? selected(explicit_band(DType::boolean, 1, 0), scores)
                         : apply({"Add", {scores, explicit_band(DType::f32, 0, -HUGE_VAL)}});
    }
    return has_mask && !adds_mask ? selected(argument(Attention::mask_operand), scores) : scores;
  }

  std::vector<PrimitiveArgument> arguments_;
  Attention op_;
  AttentionSizes sizes_;
  Shape scores_;
  SdpaGraph graph_;
};

}  // namespace

SdpaGraph sdpa_graph(const Primitive& problem) {
  require_sdpa_pattern(problem);
  return SdpaBuilder(problem).finish();
}

}  // namespace tensorcheck::onednn
