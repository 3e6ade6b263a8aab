#include "optimized/primitive.h"

#include <algorithm>
#include <array>

namespace tensorcheck {
namespace {

std::string operand_name(const Primitive& primitive, Int i) {
  if (primitive.is_product()) return std::array{"src", "weights", "bias"}.at(i);
  if (std::holds_alternative<Attention>(primitive.op))
    return std::array{"q", "k", "v", "mask"}.at(i);
  if (std::holds_alternative<Rope>(primitive.op) && i > 0)
    return primitive.operands.size() == 2 ? "positions" : i == 1 ? "cos" : "sin";
  if (const auto* norm = std::get_if<Normalization>(&primitive.op); norm != nullptr && i > 0) {
    if (i >= norm->mean_operand()) return i == norm->variance_operand() ? "variance" : "mean";
    return norm->scale && i == 1 ? "scale" : "shift";
  }
  return i == 0 ? "src" : "src" + std::to_string(i);
}

std::vector<Shape> derived_shapes(const Primitive& primitive) {
  std::vector<Shape> shapes;
  for (const TensorSpec& operand : primitive.operands) {
    allocatable_count(operand.shape);
    shapes.push_back(operand.shape);
  }
  return std::visit([&](const auto& op) { return result_shapes(op, shapes); }, primitive.op);
}

void validate_coefficients(const Primitive& primitive, const TensorSpec& tensor,
                           bool before_operator) {
  const Shape& result = primitive.results[0].shape;
  validate_mask(tensor.runtime_dims, tensor.shape);
  for (const bool scales : {true, false}) {
    const Coefficients& coefficients = scales ? tensor.scale : tensor.zero_point;
    if (coefficients.empty()) continue;
    require(!primitive.is_backward(), "a backward pass has no scales or zero points");
    const bool grouped = !coefficients.groups.empty();
    result_shapes(scales ? Dequantize{coefficients} : Dequantize{{}, coefficients},
                  {grouped ? &tensor.shape : &result, 1});
    if (!before_operator) continue;
    const bool late = scales && primitive.scales_result();
    require(!grouped || !late || primitive.is_product(), "this operator has no scales by group");
    require(grouped || late || tensor.shape == result || coefficients.mask == 0,
            "an operand whose shape is not the result's takes one zero point and one scale");
  }
}

void validate_pass(const Primitive& primitive) {
  const bool is_function = std::holds_alternative<Unary>(primitive.op);
  const bool has_weights = primitive.is_product() && !std::holds_alternative<MatMul>(primitive.op);
  require(primitive.pass != Pass::backward_weights || has_weights,
          "the operator has no weights to learn");
  const auto* norm = std::get_if<Normalization>(&primitive.op);
  const bool has_gradient = differentiable(primitive.op).has_value();
  const bool is_prelu = has_gradient && std::holds_alternative<Binary>(primitive.op);
  require(primitive.pass != Pass::backward_data || (has_weights && !primitive.has_bias()) ||
              is_function || (has_gradient && !is_prelu) ||
              std::holds_alternative<Shuffle>(primitive.op),
          "the operator has no backward data pass, or none with a bias");
  require(primitive.pass != Pass::backward || is_prelu || norm != nullptr,
          "only prelu and the normalizations give all their gradients at once");
  if (primitive.is_backward()) {
    require(primitive.post_ops.empty() || has_relu_flag(primitive),
            "a backward pass has no post-ops");
    require(norm == nullptr || norm->statistics != Statistics::internal,
            "a backward pass needs the statistics");
    require(!is_prelu || (primitive.operands[0].shape == primitive.results[0].shape &&
                          rank(primitive.operands[1].shape) == rank(primitive.results[0].shape)),
            "in a backward pass, only the slopes broadcast, and they have the source's rank");
  }
  require(!primitive.from_result || is_function, "only eltwise can work from its result");
}

/// For a backward pass of anything but a product.
Saved saved_for(const Primitive& primitive) {
  if (const std::optional<Differentiable> op = differentiable(primitive.op))
    return saved_for_gradient(*op);
  return std::holds_alternative<Unary>(primitive.op) ? Saved::operands : Saved::nothing;
}

/// Whether a backward pass writes the gradient of an operand in that one's place.
bool is_replaced_by_gradient(const Primitive& primitive, Int operand) {
  if (primitive.is_product())
    return primitive.pass == (operand == 0 ? Pass::backward_data : Pass::backward_weights);
  return primitive.is_backward() && saved_for(primitive) != Saved::operands;
}

/// What a backward pass of anything but a product has beside the tensors of the forward one.
void add_backward_arguments(const Primitive& primitive, std::vector<PrimitiveArgument>& list) {
  const TensorSpec& result = primitive.results[0];
  const Saved saved = saved_for(primitive);
  if (saved == Saved::result)
    list.push_back({{"result", result.type(), result.layout, true}, Role::saved});
  if (saved != Saved::operands) return;
  const auto* norm = std::get_if<Normalization>(&primitive.op);
  const Int variables = norm != nullptr ? norm->mean_operand() : std::ssize(primitive.operands);
  for (Int i = 0; i < (primitive.pass == Pass::backward ? variables : 1); ++i) {
    const TensorSpec& like =
        std::holds_alternative<Unary>(primitive.op) ? result : primitive.operands[i];
    list.push_back({{"diff_" + operand_name(primitive, i), like.type(), like.layout, false, true},
                    Role::gradient,
                    i});
  }
}

}  // namespace

Numerics Modes::loosened(Numerics numerics, const std::vector<Argument>& arguments) const {
  if (float_math != FloatMath::strict) numerics.factors = float_math;
  if (rounds_stochastically) numerics.to_float = Rounding::faithful;
  if (sums == SumType::f16) numerics.accumulates = DType::f16;
  if (sums != SumType::relaxed && sums != SumType::any) return numerics;
  for (const DType half : {DType::f16, DType::bf16}) {
    const auto has_it = [&](const Argument& argument) {
      return argument.type.dtype == half && (argument.written || &argument == arguments.data());
    };
    if (std::ranges::any_of(arguments, has_it))
      numerics.accumulates = numerics.intermediates = half;
  }
  return numerics;
}

bool has_relu_flag(const Primitive& primitive) {
  const auto* norm = std::get_if<Normalization>(&primitive.op);
  return norm != nullptr && norm->fuses_relu && primitive.post_ops == std::vector<PostOp>{Unary()};
}

bool Primitive::is_product() const {
  return std::holds_alternative<Conv>(op) || std::holds_alternative<MatMul>(op) ||
         std::holds_alternative<InnerProduct>(op);
}

bool Primitive::is_composite() const {
  return std::holds_alternative<Attention>(op) || std::holds_alternative<Rope>(op);
}

bool Primitive::scales_result() const {
  return is_product() || std::holds_alternative<Softmax>(op) ||
         std::holds_alternative<Normalization>(op);
}

bool Primitive::has_sum_post_op() const {
  return std::ranges::any_of(
      post_ops, [](const PostOp& step) { return std::holds_alternative<SumPostOp>(step); });
}

bool Primitive::is_integer_product() const {
  return is_product() && !is_float(operands[0].dtype) && !is_float(operands[1].dtype);
}

bool Primitive::sums_integers() const {
  return is_integer_product() && !is_backward() && operands[0].scale.groups.empty() &&
         operands[1].scale.groups.empty() && modes.sums != SumType::f32 &&
         modes.sums != SumType::f16;
}

DType Primitive::compute_type() const {
  const auto is_double = [](const TensorSpec& spec) { return spec.dtype == DType::f64; };
  return std::ranges::any_of(operands, is_double) || is_double(results[0]) ? DType::f64
                                                                           : DType::f32;
}

Int Primitive::terms() const {
  if (is_backward() && is_product()) {
    const LayerGradient gradient = layer_gradient();
    return terms_of(gradient,
                    std::array{results[0].shape, operands[gradient.of_weights ? 0 : 1].shape},
                    gradient.shape);
  }
  const std::array factors{operands[0].shape, operands[is_product() ? 1 : 0].shape};
  return std::visit(
      Overloaded{[&](const Attention&) { return attention_sizes(*this).keys; },
                 [](const Rope&) { return Int{2}; },
                 [&](const auto& kernel) { return terms_of(kernel, factors, results[0].shape); }},
      op);
}

double Primitive::work() const {
  if (std::holds_alternative<Attention>(op)) return attention_sizes(*this).work();
  double outputs = 0;
  for (const Argument& argument : arguments())
    outputs += argument.written ? static_cast<double>(element_count(argument.type.shape)) : 0;
  return outputs * static_cast<double>(terms());
}

std::vector<PrimitiveArgument> Primitive::arguments() const {
  std::vector<PrimitiveArgument> list;
  for (Int i = 0; i < std::ssize(operands); ++i) {
    const bool written = is_replaced_by_gradient(*this, i);
    list.push_back(
        {{operand_name(*this, i), operands[i].type(), operands[i].layout, !written, written},
         Role::operand,
         i});
  }
  for (Int i = 0; i < std::ssize(results); ++i) {
    const char* const name = i == 0 ? "dst" : i + 1 == std::ssize(results) ? "variance" : "mean";
    const bool read = is_backward() || (i == 0 && has_sum_post_op() && !in_place);
    list.push_back(
        {{name, results[i].type(), results[i].layout, read, !is_backward()}, Role::result, i});
  }
  if (is_backward() && !is_product()) add_backward_arguments(*this, list);
  for (Int i = 0; i < std::ssize(post_ops); ++i) {
    if (const auto* binary = std::get_if<BinaryPostOp>(&post_ops[i])) {
      const TensorType type{binary->dtype, masked(results[0].shape, binary->mask)};
      list.push_back({{"post" + std::to_string(i), type, binary->layout, true}, Role::post_op, i});
    }
  }
  return list;
}

std::optional<InPlace> Primitive::shared_arguments() const {
  if (!in_place) return std::nullopt;
  if (!is_backward()) return InPlace{0, std::ssize(operands)};
  const std::vector<PrimitiveArgument> list = arguments();
  return InPlace{std::ssize(operands),
                 std::ranges::find(list, true, &Argument::written) - list.begin()};
}

LayerGradient Primitive::layer_gradient() const {
  const bool of_weights = pass == Pass::backward_weights;
  LayerGradient gradient{InnerProduct(), of_weights, operands[of_weights ? 1 : 0].shape};
  if (const auto* conv = std::get_if<Conv>(&op)) gradient.layer = *conv;
  return gradient;
}

void Primitive::derive_results() {
  const std::vector<Shape> shapes = derived_shapes(*this);
  results.resize(shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) results[i].shape = shapes[i];
}

void Primitive::validate() const {
  const std::vector<Shape> shapes = derived_shapes(*this);
  require(results.size() == shapes.size(), "the operator has another number of results");
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    allocatable_count(shapes[i]);
    if (results[i].shape != shapes[i]) {
      throw ShapeError("result " + to_string(results[i].shape) + " should be " +
                       to_string(shapes[i]));
    }
  }
  validate_pass(*this);
  for (const TensorSpec& operand : operands) validate_coefficients(*this, operand, true);
  for (const TensorSpec& result : results) validate_coefficients(*this, result, false);
  for (const PostOp& step : post_ops) {
    if (const auto* binary = std::get_if<BinaryPostOp>(&step))
      validate_mask(binary->mask, shapes[0]);
    if (const auto* sum = std::get_if<SumPostOp>(&step); sum != nullptr && sum->dtype) {
      result_shapes(Accumulate{.stored = results[0].dtype, .read_as = *sum->dtype},
                    std::array{shapes[0], shapes[0]});
    }
  }
  require(!in_place || !(is_product() || std::holds_alternative<Attention>(op)),
          "the operator cannot work in place");
  const std::vector<PrimitiveArgument> list = arguments();
  validate_buffers({list.begin(), list.end()}, shared_arguments());
}

AttentionSizes attention_sizes(const Primitive& primitive) {
  const std::vector<TensorSpec>& in = primitive.operands;
  return AttentionSizes::of(in[0].shape, in[1].shape, in[2].shape);
}

}  // namespace tensorcheck
