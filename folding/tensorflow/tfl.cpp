// --tfl-optimize. A layer is a convolution or a fully_connected, with operands (x, weights, bias).

#include <cmath>

#include "folding/tensorflow/fusion.h"
#include "ir/tensorflow/layouts.h"

namespace tensorcheck {
namespace {

constexpr std::string_view layers = "tfl.conv_2d|tfl.depthwise_conv_2d|tfl.fully_connected";
constexpr const char* activation_key = "fused_activation_function";

bool is_linear(mlir::Operation* op) {
  return word_attribute(op, activation_key).value_or("NONE") == "NONE";
}

char sign_of(mlir::Operation* binary) {
  const std::string_view name = name_of(binary);
  return name == "tfl.add" ? '+' : name == "tfl.sub" ? '-' : name == "tfl.mul" ? '*' : '/';
}

/// A binary operator that applies a constant to a value, and does not enlarge it.
std::optional<WithConstant> split_applied(mlir::Operation* binary) {
  auto split = split_constant(binary);
  if (!split || dtype_of(split->other) != DType::f32 ||
      dtype_of(binary->getResult(0)) != DType::f32) {
    return std::nullopt;
  }
  const bool commutes = sign_of(binary) == '+' || sign_of(binary) == '*';
  const Shape value = shape_of(split->other).value_or(Shape{dynamic});
  const Shape& constant = split->constant.shape();
  if (rank(constant) > rank(value) || (!commutes && split->side != 1)) {
    return std::nullopt;
  }
  const auto within = [](Int size, Int of_value) { return size == 1 || size == of_value; };
  const bool keeps_shape = std::equal(constant.rbegin(), constant.rend(), value.rbegin(), within);
  if (const auto splat = splat_tensor_of(binary->getOperand(split->side)); splat && keeps_shape) {
    split->constant = *splat;
  }
  return split;
}

bool is_none(mlir::Value value) { return mlir::isa<mlir::NoneType>(value.getType()); }

/// With one element for each channel; zeros for none.
std::optional<Tensor> bias_of(mlir::Operation* layer, Int channels) {
  Tensor zeros({DType::f32, {channels}});
  if (is_none(layer->getOperand(2))) return zeros;
  const auto bias = f32_constant(layer->getOperand(2));
  if (!bias || (bias->shape() != zeros.shape() && bias->shape() != Shape{1})) return std::nullopt;
  return combined(zeros, '+', *bias);
}

/// Replaces the operator with a copy of `layer` on `input`, with new constants where they are
/// given.
bool replace_with_layer(Site& site, mlir::Operation* layer, mlir::Value input,
                        const std::optional<Tensor>& weights, const std::optional<Tensor>& bias) {
  const mlir::Value w = weights ? site.create_constant(*weights) : layer->getOperand(1);
  const mlir::Value b = bias ? site.create_constant(*bias) : layer->getOperand(2);
  mlir::Operation* const copy = site.copy(layer, input, site.result().getType());
  copy->setOperands({input, w, b});
  const std::string activation = word_attribute(site.op(), activation_key).value_or("NONE");
  set_attribute(copy, activation_key, mlir::StringAttr::get(copy->getContext(), activation));
  return site.replace(copy);
}

bool constant_into_layer(Site& site) {
  const auto applied = split_applied(site.op());
  mlir::Operation* const layer = applied ? sole_producer(applied->other, layers, 3) : nullptr;
  if (layer == nullptr || !is_linear(layer)) return false;
  const Int axis = tfl_channel_axis(name_of(layer));
  const Shape shape = shape_of(layer->getOperand(1)).value_or(Shape());
  if (axis >= rank(shape) || shape[axis] < 1 || shape[axis] > max_folded_elements) return false;
  const auto vector = per_channel(applied->constant, shape[axis]);
  const auto old_bias = bias_of(layer, shape[axis]);
  const char sign = sign_of(site.op());
  auto bias = vector && old_bias ? combined(*old_bias, sign, *vector) : std::nullopt;
  if (!bias) return false;
  if (sign == '+' || sign == '-') {
    return replace_with_layer(site, layer, layer->getOperand(0), std::nullopt, bias);
  }
  auto weights = f32_constant(layer->getOperand(1));
  if (weights) weights = combined(*weights, sign, *vector, rank(shape) - 1 - axis);
  if (is_none(layer->getOperand(2))) bias.reset();
  return weights && replace_with_layer(site, layer, layer->getOperand(0), weights, bias);
}

/// bias + weights * shift, for weights [O, K].
std::optional<Tensor> shifted_bias(Tensor bias, const Tensor& weights, const Tensor& shift) {
  const Int depth = weights.shape()[1];
  for (Int o = 0; o < bias.size(); ++o) {
    Number sum = bias.at(o);
    for (Int k = 0; k < depth; ++k) sum += weights.at(o * depth + k) * shift.at(k % shift.size());
    bias.set(o, static_cast<double>(sum));
    if (!std::isfinite(bias.at(o))) return std::nullopt;
  }
  return bias;
}

bool input_into_fully_connected(Site& site) {
  mlir::Operation* const layer = site.op();
  if (!is_one_of(layer, layers, 3)) return false;
  mlir::Operation* const binary = sole_producer(site.operand(0), "tfl.add|tfl.mul", 2);
  const auto applied = split_applied(binary);
  if (!applied || !is_linear(binary)) return false;
  const auto weights = f32_constant(site.operand(1));
  const Shape input = shape_of(applied->other).value_or(Shape());
  if (!weights || rank(weights->shape()) != 2 || input.empty() ||
      input.back() != weights->shape()[1]) {
    return false;
  }
  const auto vector = per_channel(applied->constant, input.back());
  if (!vector) return false;
  if (sign_of(binary) == '*') {
    const auto scaled = combined(*weights, '*', *vector);
    return scaled && replace_with_layer(site, layer, applied->other, scaled, std::nullopt);
  }
  auto bias = bias_of(layer, weights->shape()[0]);
  if (bias) bias = shifted_bias(*bias, *weights, *vector);
  return bias && replace_with_layer(site, layer, applied->other, std::nullopt, bias);
}

bool fuse_activation(Site& site) {
  if (!is_one_of(site.op(), "*", 1)) return false;
  const mlir::Value input = site.operand(0);
  mlir::Operation* op = sole_producer(input, layers, 3);
  if (op == nullptr) op = sole_producer(input, "tfl.add|tfl.sub|tfl.mul|tfl.div", 2);
  if (op == nullptr) op = sole_producer(input, "tfl.average_pool_2d|tfl.max_pool_2d", 1);
  if (op == nullptr || !is_linear(op) || input.getType() != site.result().getType()) {
    return false;
  }
  mlir::Operation* const copy = site.copy(op, op->getOperand(0));
  const std::string name = site.op()->getName().stripDialect().upper();
  set_attribute(copy, activation_key, mlir::StringAttr::get(copy->getContext(), name));
  return site.replace(copy);
}

}  // namespace

std::vector<Rule> tfl_rules() {
  using enum Exactness;
  using enum PassKind;
  return {
      constant_operator_rule("tfl-constant-operator", "tfl"),
      {{"add-into-layer", tfl_optimize, reassociated,
        "adds a constant for each channel to the bias of a layer, or subtracts it"},
       "add sub",
       constant_into_layer},
      {{"mul-into-layer", tfl_optimize, reassociated,
        "multiplies or divides the weights and bias of a layer by a constant for each channel"},
       "mul div",
       constant_into_layer},
      {{"input-into-layer", tfl_optimize, reassociated,
        "moves a mul or add of a constant before a fully_connected into its weights or bias"},
       "fully_connected",
       input_into_fully_connected},
      {{"fuse-activation", tfl_optimize, exact,
        "makes a relu the fused activation of a layer, a pool or a binary operator"},
       "relu relu6 relu_n1_to_1",
       fuse_activation},
  };
}

}  // namespace tensorcheck
