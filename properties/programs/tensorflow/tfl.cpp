#include <algorithm>
#include <functional>

#include "properties/engine/draw.h"
#include "properties/programs/tensorflow/dialect.h"
#include "properties/programs/tensorflow/operators.h"
#include "support/text.h"

namespace tensorcheck::programs::tensorflow {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

Step fused(bool active, Step step = {}) {
  step.parameters[key::activation] = {active ? between(1, 3) : 0};
  return step;
}

const char* any_relu() { return one_of({"tfl.relu", "tfl.relu6", "tfl.relu_n1_to_1"}); }
bool is_layer(const Step& step) { return step.op != nullptr && step.op->variadic; }

/// An operator with everything but its operands and its activation.
struct Layer {
  std::string_view name;
  Step step;
  Shape input;
  Shape weights;

  Int channel_axis() const { return name == "tfl.depthwise_conv_2d" ? 3 : 0; }
  Shape bias() const { return {weights[channel_axis()]}; }
  Int apply(Builder& builder, const List& operands, bool active) const {
    return builder.append(name, operands, fused(active, step));
  }
};

Layer fully_connected() {
  const Shape input{between(1, 2), between(1, 3), between(1, 5)};
  return {"tfl.fully_connected",
          {.parameters = {{key::keep_dimensions, {percent(40) ? 1 : 0}}}},
          input,
          {between(1, 4), input[2]}};
}

Layer any_layer() {
  if (percent(33)) return fully_connected();
  const DrawnWindow window = draw_window(between(valid_padding, same_padding), false);
  const Shape input = window.draw_input(between(1, 3));
  const Int count = between(1, 3);
  const List& kernel = window.kernel;
  if (percent(50))
    return {"tfl.conv_2d", window.step, input, {count, kernel[0], kernel[1], input[3]}};
  return {"tfl.depthwise_conv_2d", window.step, input, {1, kernel[0], kernel[1], count * input[3]}};
}

Int float_layer(Builder& builder, const Layer& layer, Int x, bool active) {
  List operands{x, wanted_constant(builder, layer.weights)};
  if (percent(75)) operands.push_back(plain_constant(builder, layer.bias()));
  return layer.apply(builder, operands, active);
}

/// `value` combined with a constant.
Int with_constant(Builder& builder, const char* name, Int value, bool active) {
  const Int other = plain_constant(builder, draw_per_channel(builder, value), /*nonzero=*/true);
  const bool left = matches("tfl.add|tfl.mul", name) ? percent(20) : builder.misses(35);
  return builder.append(name, left ? List{other, value} : List{value, other}, fused(active));
}

Int after_layer(Builder& builder) {
  const Layer layer = any_layer();
  const Int x = plain_argument(builder, layer.input);
  Int value = float_layer(builder, layer, x, builder.misses());
  want_one_use(builder, value);
  for (Int count = one_of({1, 1, 2, 0}); count > 0; --count) {
    const char* const name = one_of({"tfl.add", "tfl.sub", "tfl.mul", "tfl.div"});
    value = with_constant(builder, name, value, percent(25));
  }
  return percent(40) ? builder.append(any_relu(), {value}) : value;
}

Int before_layer(Builder& builder) {
  const Layer layer = fully_connected();
  const char* const name = one_of({"tfl.mul", "tfl.add"});
  const Int x = plain_argument(builder, layer.input);
  const Int input = with_constant(builder, name, x, builder.misses());
  return float_layer(builder, layer, input, percent(30));
}

void note_for_fusion(Description& d) {
  for (const Int operand : d.step.operands)
    d.misses_if(d.program.steps[operand].number(key::activation) != 0, "no-activation");
  d.misses_if(shares_an_operation(d), "one-use");
  d.misses_if(is_layer(d.step) && !d.operand(1).is_constant(), "constant");
  d.misses_if(
      matches("tfl.sub|tfl.div", std::string(d.step.op->name)) && d.operand(0).is_constant(),
      "constant-right");
  if (d.step.op->infer == infer_broadcast) note_per_channel(d);
}

Type activation_type(bool is_unsigned) {
  return {.dtype = is_unsigned ? DType::u8 : DType::s8,
          .quantized = {{.scales = {one_of({0.125, 0.023528476789885875, 0.05, 0.3})},
                         .zero_point = one_of({0, -128, -3, 17}) + (is_unsigned ? 128 : 0)}}};
}

Type weights_type(const Layer& layer, bool is_unsigned) {
  Quantization steps{.zero_point = is_unsigned ? between(120, 136) : 0,
                     .range = is_unsigned ? "<1:255>" : "<-127:127>"};
  if (!is_unsigned && percent(50)) steps.axis = layer.channel_axis();
  steps.scales.resize(steps.axis ? layer.bias()[0] : 1);
  for (double& scale : steps.scales) scale = one_of({0x1p-6, 0.021826678373682216, 0.011});
  return {.dtype = is_unsigned ? DType::u8 : DType::s8, .shape = layer.weights, .quantized = steps};
}

double scale_of(const Type& type) { return type.quantized.value().scales[0]; }

Type bias_type(const Layer& layer, const Type& weights, double input_scale) {
  Quantization steps{.scales = weights.quantized.value().scales};
  if (weights.quantized.value().axis) steps.axis = 0;
  for (double& scale : steps.scales) scale *= input_scale;
  return {.dtype = DType::s32, .shape = layer.bias(), .quantized = steps};
}

Int quantize(Builder& builder, Int value, const Type& type) {
  return builder.append("tfl.quantize", {value}, {.type = type});
}

Int dequantize(Builder& builder, Int value) { return builder.append("tfl.dequantize", {value}); }

/// A pseudo_qconst, or a quantize of a constant.
Int quantized_constant(Builder& builder, const Type& type) {
  if (percent(50)) return quantize(builder, plain_constant(builder, type.shape), type);
  const Int reach = type.dtype == DType::s32 ? 2000 : 127;
  const Int middle = type.dtype == DType::u8 ? 128 : 0;
  return builder.constant(
      type, integers_between(element_count(type.shape), middle - reach, middle + reach));
}

Int quantized_input(Builder& builder, const Shape& shape, const Type& type) {
  return percent(50) ? quantize(builder, plain_argument(builder, shape), type)
                     : builder.argument(type.with_shape(shape));
}

Int finish_quantized(Builder& builder, Int real, const Type& type) {
  want_one_use(builder, real);
  const Int result = quantize(builder, real, type);
  return percent(30) ? dequantize(builder, result) : result;
}

Int quantized_layer(Builder& builder) {
  const Layer layer = any_layer();
  const bool is_unsigned = percent(40);
  const Type input = activation_type(is_unsigned);
  const Type weights = weights_type(layer, is_unsigned);
  const Type bias = bias_type(layer, weights, scale_of(input) * (builder.misses() ? 3 : 1));
  List operands{dequantize(builder, quantized_input(builder, layer.input, input)),
                builder.misses() ? plain_constant(builder, layer.weights)
                                 : dequantize(builder, quantized_constant(builder, weights))};
  if (percent(85)) operands.push_back(dequantize(builder, quantized_constant(builder, bias)));
  const Int y = layer.apply(builder, operands, percent(50));
  return finish_quantized(builder, y, activation_type(is_unsigned));
}

/// An operator without weights, on the operands that `input` gives.
Int other_operator(Builder& builder, const std::function<Int(const Shape&)>& input) {
  const Int kind = between(0, 3);
  if (kind == 0) {
    const DrawnWindow window = draw_window(between(valid_padding, same_padding), true);
    const Int x = input(window.draw_input(between(1, 3)));
    const Step step = fused(percent(30), window.step);
    return builder.append(one_of({"tfl.max_pool_2d", "tfl.average_pool_2d"}), {x}, step);
  }
  const Shape shape{between(1, 3), between(1, 4)};
  const Int x = input(shape);
  if (kind == 1) return builder.append("tfl.reshape", {x});
  if (kind == 2) return builder.append(percent(30) ? "tfl.softmax" : any_relu(), {x});
  const Int y = input(masked(shape, between(0, 3)));
  const Step step = fused(percent(30));
  return builder.append(one_of({"tfl.add", "tfl.sub", "tfl.mul"}), {x, y}, step);
}

/// It only selects, averages or moves elements.
bool keeps_scale(const Step& step) {
  return step.op != nullptr &&
         matches("*pool_2d|tfl.reshape|tfl.dequantize", std::string(step.op->name));
}

Int quantized_operator(Builder& builder) {
  const bool is_unsigned = percent(40);
  const Type type = activation_type(is_unsigned);
  const auto input = [&](const Shape& shape) {
    return dequantize(builder, quantized_input(builder, shape, type));
  };
  const Int y = percent(15) ? input({3}) : other_operator(builder, input);
  const bool same = keeps_scale(builder.program().steps[y]) && !builder.misses(40);
  return finish_quantized(builder, y, same ? type : activation_type(is_unsigned));
}

Int constant_to_quantize(Builder& builder) {
  Type type = activation_type(percent(50));
  Quantization& steps = type.quantized.value();
  if (percent(50)) steps.range = type.dtype == DType::u8 ? "<1:254>" : "<-127:126>";
  if (percent(50)) steps.scales = {one_of({2.0, 0.01})};  // Ties, and saturation.
  return finish_quantized(builder, plain_constant(builder, {between(1, 8)}), type);
}

void note_for_quantizing(Description& d) {
  const auto first_of = [&](const Step& step) { return &d.program.steps[step.operands[0]]; };
  d.misses_if(shares_an_operation(d), "one-use");
  if (d.step.op->name == "tfl.quantize") {
    const Step* source = &d.operand(0);
    while (keeps_scale(*source) && !source->type.quantized) source = first_of(*source);
    d.misses_if(source->type.quantized && source->type.element() != d.step.type.element(),
                "same-scale");
  }
  if (!is_layer(d.step)) return;
  std::vector<double> scales;
  for (const Int value : d.step.operands) {
    const Step& operand = d.program.steps[value];
    const bool dequantized = operand.op != nullptr && operand.op->name == "tfl.dequantize";
    const Type& type = dequantized ? first_of(operand)->type : operand.type;
    if (type.quantized) scales.push_back(scale_of(type));
  }
  d.misses_if(scales.size() < d.step.operands.size(), "all-quantized");
  d.misses_if(scales.size() == 3 && scales[2] != scales[0] * scales[1], "bias-scale");
}

Int hybrid_layer(Builder& builder) {
  Layer layer = any_layer();
  const bool integer = builder.misses();
  const Type input = activation_type(false);
  const Type weights = weights_type(layer, false);
  const Int x = integer || percent(25) ? quantized_input(builder, layer.input, input)
                                       : plain_argument(builder, layer.input);
  const Int w = quantized_constant(builder, weights);
  const Int b =
      integer
          ? builder.constant({DType::s32, layer.bias()}, integers_between(layer.bias()[0], -99, 99))
      : percent(50) ? quantized_constant(builder, bias_type(layer, weights, scale_of(input)))
                    : plain_constant(builder, layer.bias());
  if (integer || percent(25)) layer.step.type = activation_type(false);
  return layer.apply(builder, {x, w, b}, percent(30));
}

void note_for_hybrids(Description& d) {
  const auto is_real = [&](Int value) { return is_float(d.program.steps[value].type.dtype); };
  d.misses_if(
      is_layer(d.step) && d.step.type.quantized && std::ranges::none_of(d.step.operands, is_real),
      "mixed");
}

Int tfl_on_constants(Builder& builder) {
  const auto input = [&](const Shape& shape) { return wanted_constant(builder, shape); };
  if (percent(50)) return other_operator(builder, input);
  const Layer layer = any_layer();
  const Int x = input(layer.input);
  return float_layer(builder, layer, x, percent(50));
}

}  // namespace

const DrawnDialect& tfl_dialect() {
  using enum PassKind;
  static const DrawnDialect record{
      .name = "tfl",
      .title = "tfl",
      .operators = operators_of({tfl_operators()}),
      .constant = write_tfl_constant,
      .plain_types = {},
      .patterns = {{tfl_optimize, after_layer, note_for_fusion},
                   {tfl_optimize, after_layer, note_for_fusion},
                   {tfl_optimize, before_layer, note_for_fusion},
                   {tfl_quantize, quantized_layer, note_for_quantizing, false},
                   {tfl_quantize, quantized_operator, note_for_quantizing, false},
                   {tfl_quantize, constant_to_quantize, note_for_quantizing, false},
                   {tfl_decompose_hybrid, hybrid_layer, note_for_hybrids, false},
                   {fold_constants, tfl_on_constants, note_arguments}}};
  return record;
}

}  // namespace tensorcheck::programs::tensorflow
