#include <fmt/format.h>

#include <functional>

#include "properties/rewrites/patterns.h"
#include "properties/rewrites/windows.h"
#include "support/text.h"

namespace tensorcheck::rewrites {
namespace {

Value pseudo_const(Sketch& sketch, const Shape& shape, bool nonzero = false) {
  return sketch.constant("tfl.pseudo_const", sketch.numbers(shape, nonzero));
}

Value no_value(Sketch& sketch) { return sketch.op("tfl.no_value", {}, "value", {}, "none"); }

std::string fused(Sketch& sketch, bool active) {
  return fmt::format("fused_activation_function = \"{}\"",
                     active ? sketch.one_of({"RELU", "RELU6", "RELU_N1_TO_1"}) : "NONE");
}

const char* any_relu(Sketch& sketch) {
  return sketch.one_of({"tfl.relu", "tfl.relu6", "tfl.relu_n1_to_1"});
}

const char* any_binary(Sketch& sketch) {
  return sketch.one_of({"tfl.add", "tfl.sub", "tfl.mul", "tfl.div"});
}

/// An operator with everything but its operands and its activation.
struct Layer {
  std::string name;
  std::string attributes;
  Shape input;
  Shape weights;
  Shape result;

  Int channels() const { return result.back(); }
  Int channel_axis() const { return name == "tfl.depthwise_conv_2d" ? 3 : 0; }
  Value apply(Sketch& sketch, const std::vector<Value>& operands, bool active,
              const std::string& element = "f32") const {
    return sketch.op(name, operands, attributes + ", " + fused(sketch, active), result, element);
  }
};

Layer fully_connected(Sketch& sketch) {
  const Shape input{sketch.between(1, 2), sketch.between(1, 3), sketch.between(1, 5)};
  const Int outputs = sketch.between(1, 4);
  const bool keep = sketch.percent(40);
  return {"tfl.fully_connected",
          fmt::format("keep_num_dims = {}, weights_format = \"DEFAULT\"", keep),
          input,
          {outputs, input[2]},
          keep ? Shape{input[0], input[1], outputs} : Shape{input[0] * input[1], outputs}};
}

/// Its weights have the shape of a depthwise filter.
Layer windowed(Sketch& sketch, bool pools) {
  const auto [padding, rows, columns] =
      draw_window(sketch, sketch.one_of({"VALID", "SAME"}), !pools);
  const Shape input{sketch.between(1, 2), rows.size, columns.size, sketch.between(1, 3)};
  return {"",
          fmt::format("padding = \"{}\", stride_h = {} : i32, stride_w = {} : i32, ", padding,
                      rows.stride, columns.stride) +
              (pools ? fmt::format("filter_height = {} : i32, filter_width = {} : i32", rows.kernel,
                                   columns.kernel)
                     : fmt::format("dilation_h_factor = {} : i32, dilation_w_factor = {} : i32",
                                   rows.dilation, columns.dilation)),
          input,
          {1, rows.kernel, columns.kernel, input[3]},
          {input[0], rows.windows, columns.windows, input[3]}};
}

Layer any_pool(Sketch& sketch) {
  Layer pool = windowed(sketch, true);
  pool.name = sketch.one_of({"tfl.max_pool_2d", "tfl.average_pool_2d"});
  return pool;
}

Layer any_layer(Sketch& sketch) {
  const Int kind = sketch.between(0, 2);
  if (kind == 0) return fully_connected(sketch);
  Layer layer = windowed(sketch, false);
  const Int count = sketch.between(1, 3);
  if (kind == 1) {
    layer.name = "tfl.conv_2d";
    layer.weights[0] = layer.result[3] = count;
  } else {
    layer.name = "tfl.depthwise_conv_2d";
    layer.attributes += fmt::format(", depth_multiplier = {} : i32", count);
    layer.weights[3] = layer.result[3] *= count;
  }
  return layer;
}

Value float_layer(Sketch& sketch, const Layer& layer, const Value& x, bool active) {
  const Value weights = sketch.misses("constant") ? sketch.argument(layer.weights)
                                                  : pseudo_const(sketch, layer.weights);
  const Value bias =
      sketch.percent(25) ? no_value(sketch) : pseudo_const(sketch, {layer.channels()});
  return layer.apply(sketch, {x, weights, bias}, active);
}

/// `value` combined with a constant.
Value with_constant(Sketch& sketch, const char* name, const Value& value, bool active) {
  const Int channels = value.shape.back();
  Shape shape = sketch.one_of<Shape>({{channels}, {1, channels}, {1}, {}});
  if (sketch.misses("per-channel")) shape = masked(value.shape, sketch.between(1, 15));
  if (sketch.misses("rank")) shape = {1, 1, 1, 1, channels};
  const Value other = pseudo_const(sketch, shape, /*nonzero=*/true);
  const bool left =
      matches("tfl.add|tfl.mul", name) ? sketch.percent(20) : sketch.misses("constant-right", 35);
  return sketch.op(name, left ? std::vector{other, value} : std::vector{value, other},
                   fused(sketch, active), broadcast_shape(value.shape, shape));
}

void after_layer(Sketch& sketch) {
  const Layer layer = any_layer(sketch);
  const Value x = sketch.argument(layer.input);
  Value value = float_layer(sketch, layer, x, sketch.misses("no-activation"));
  if (sketch.misses("one-use")) sketch.result(value);
  for (Int count = sketch.one_of({1, 1, 2, 0}); count > 0; --count) {
    const char* const name = any_binary(sketch);
    value = with_constant(sketch, name, value, sketch.percent(25));
  }
  if (sketch.percent(40)) value = sketch.op(any_relu(sketch), {value}, "", value.shape);
  sketch.result(value);
}

void before_layer(Sketch& sketch) {
  Layer layer = fully_connected(sketch);
  const char* const name = sketch.one_of({"tfl.mul", "tfl.add"});
  const Value x = sketch.argument(layer.input);
  const Value input = with_constant(sketch, name, x, sketch.misses("no-activation"));
  if (layer.result.size() > 2)
    layer.result = joined(dims(input.shape, 0, rank(input.shape) - 1), {layer.channels()});
  sketch.result(float_layer(sketch, layer, input, sketch.percent(30)));
}

struct Quantized {
  bool is_unsigned = false;
  Int bits = 8;
  std::string range;
  std::vector<double> scales;
  Int zero_point = 0;
  Int axis = -1;

  std::string text() const {
    std::vector<std::string> each;
    each.reserve(scales.size());
    for (const double scale : scales) each.push_back(fmt::format("{:#.17g}:{}", scale, zero_point));
    return fmt::format(
        "!quant.uniform<{}{}{}:f32{}>", is_unsigned ? 'u' : 'i', bits, range,
        axis < 0 ? ", " + each[0] : fmt::format(":{}, {{{}}}", axis, join(each, ",")));
  }
};

Quantized activation_type(Sketch& sketch, bool is_unsigned) {
  return {.is_unsigned = is_unsigned,
          .scales = {sketch.one_of({0.125, 0.023528476789885875, 0.05, 0.3})},
          .zero_point = sketch.one_of({0, -128, -3, 17}) + (is_unsigned ? 128 : 0)};
}

Quantized weights_type(Sketch& sketch, const Layer& layer, bool is_unsigned) {
  Quantized type{is_unsigned, 8, is_unsigned ? "<1:255>" : "<-127:127>"};
  type.zero_point = is_unsigned ? sketch.between(120, 136) : 0;
  type.axis = !is_unsigned && sketch.percent(50) ? layer.channel_axis() : -1;
  type.scales.resize(type.axis < 0 ? 1 : layer.channels());
  for (double& scale : type.scales) scale = sketch.one_of({0x1p-6, 0.021826678373682216, 0.011});
  return type;
}

Quantized bias_type(const Quantized& weights, double input_scale) {
  Quantized type{.bits = 32, .scales = weights.scales, .axis = std::min<Int>(weights.axis, 0)};
  for (double& scale : type.scales) scale *= input_scale;
  return type;
}

Value quantize(Sketch& sketch, const Value& value, const Quantized& type) {
  return sketch.op("tfl.quantize", {value}, "qtype = " + Value{"", value.shape, type.text()}.type(),
                   value.shape, type.text());
}

Value dequantize(Sketch& sketch, const Value& value) {
  return sketch.op("tfl.dequantize", {value}, "", value.shape);
}

/// A pseudo_qconst, or a quantize of a constant.
Value quantized_constant(Sketch& sketch, const Shape& shape, const Quantized& type) {
  if (sketch.percent(50)) return quantize(sketch, pseudo_const(sketch, shape), type);
  // The bytes of u8 are written as i8, and neither narrow range has the byte that they then avoid.
  Tensor stored = type.bits == 32 ? sketch.integers({DType::s32, shape}, -2000, 2000)
                                  : sketch.integers({DType::s8, shape}, -127, 127);
  for (Int i = 0; type.is_unsigned && i < stored.size(); ++i) {
    stored.set_integer(i, stored.integer_at(i) + 128);
  }
  return sketch.op("tfl.pseudo_qconst", {},
                   fmt::format("qtype = {}, value = {}", Value{"", shape, type.text()}.type(),
                               Sketch::dense(stored)),
                   shape, type.text());
}

Value quantized_input(Sketch& sketch, const Shape& shape, const Quantized& type) {
  return sketch.percent(50) ? quantize(sketch, sketch.argument(shape), type)
                            : sketch.argument(shape, type.text());
}

void finish_quantized(Sketch& sketch, const Value& real, const Quantized& type) {
  if (sketch.misses("one-use")) sketch.result(real);
  const Value stored = quantize(sketch, real, type);
  sketch.result(sketch.percent(30) ? dequantize(sketch, stored) : stored);
}

void quantized_layer(Sketch& sketch) {
  const Layer layer = any_layer(sketch);
  const bool is_unsigned = sketch.percent(40);
  const Quantized input = activation_type(sketch, is_unsigned);
  const Quantized weights = weights_type(sketch, layer, is_unsigned);
  const Quantized bias =
      bias_type(weights, input.scales[0] * (sketch.misses("bias-scale") ? 3 : 1));
  const Value x = dequantize(sketch, quantized_input(sketch, layer.input, input));
  const Value w = sketch.misses("all-quantized")
                      ? pseudo_const(sketch, layer.weights)
                      : dequantize(sketch, quantized_constant(sketch, layer.weights, weights));
  const Value b = sketch.percent(15)
                      ? no_value(sketch)
                      : dequantize(sketch, quantized_constant(sketch, {layer.channels()}, bias));
  const Value y = layer.apply(sketch, {x, w, b}, sketch.percent(50));
  finish_quantized(sketch, y, activation_type(sketch, is_unsigned));
}

/// An operator without weights, on the operands that `input` gives. It leaves `keeps_scale` alone
/// unless it only selects, averages or moves elements.
Value other_operator(Sketch& sketch, const std::function<Value(const Shape&)>& input,
                     bool& keeps_scale) {
  const Int kind = sketch.between(0, 3);
  if (kind == 0) {
    const Layer pool = any_pool(sketch);
    keeps_scale = true;
    const Value x = input(pool.input);
    return pool.apply(sketch, {x}, sketch.percent(30));
  }
  const Value x = input({sketch.between(1, 3), sketch.between(1, 4)});
  if (kind == 1) {
    keeps_scale = true;
    const Value shape = sketch.constant("tfl.pseudo_const", Tensor({DType::s32, {1}}, {-1}));
    return sketch.op("tfl.reshape", {x, shape}, "", {element_count(x.shape)});
  }
  if (kind == 2) {
    return sketch.percent(30) ? sketch.op("tfl.softmax", {x}, "beta = 0.5 : f32", x.shape)
                              : sketch.op(any_relu(sketch), {x}, "", x.shape);
  }
  const Value y = input(masked(x.shape, sketch.between(0, 3)));
  const char* const name = sketch.one_of({"tfl.add", "tfl.sub", "tfl.mul"});
  return sketch.op(name, {x, y}, fused(sketch, sketch.percent(30)), x.shape);
}

void quantized_operator(Sketch& sketch) {
  const bool is_unsigned = sketch.percent(40);
  const Quantized type = activation_type(sketch, is_unsigned);
  const auto input = [&](const Shape& shape) {
    return dequantize(sketch, quantized_input(sketch, shape, type));
  };
  bool keeps_scale = sketch.percent(15);
  const Value y = keeps_scale ? input({3}) : other_operator(sketch, input, keeps_scale);
  const bool same = keeps_scale && !sketch.misses("same-scale", 40);
  finish_quantized(sketch, y, same ? type : activation_type(sketch, is_unsigned));
}

void constant_to_quantize(Sketch& sketch) {
  Quantized type = activation_type(sketch, sketch.percent(50));
  if (sketch.percent(50)) type.range = type.is_unsigned ? "<1:254>" : "<-127:126>";
  if (sketch.percent(50)) type.scales = {sketch.one_of({2.0, 0.01})};  // Ties, and saturation.
  const Value real = pseudo_const(sketch, {sketch.between(1, 8)});
  finish_quantized(sketch, real, type);
}

void hybrid_layer(Sketch& sketch) {
  const Layer layer = any_layer(sketch);
  const bool integer = sketch.misses("mixed");
  const Quantized input = activation_type(sketch, false);
  const Quantized weights = weights_type(sketch, layer, false);
  const Value x = integer || sketch.percent(25) ? quantized_input(sketch, layer.input, input)
                                                : sketch.argument(layer.input);
  const Value w = quantized_constant(sketch, layer.weights, weights);
  const Shape shape{layer.channels()};
  const Value b =
      integer ? sketch.constant("tfl.pseudo_const", sketch.integers({DType::s32, shape}, -99, 99))
      : sketch.percent(50) ? quantized_constant(sketch, shape, bias_type(weights, input.scales[0]))
                           : pseudo_const(sketch, shape);
  const std::string element =
      integer || sketch.percent(25) ? activation_type(sketch, false).text() : "f32";
  sketch.result(layer.apply(sketch, {x, w, b}, sketch.percent(30), element));
}

void tfl_on_constants(Sketch& sketch) {
  const auto input = [&](const Shape& shape) {
    return sketch.misses("constant") ? sketch.argument(shape) : pseudo_const(sketch, shape);
  };
  bool keeps_scale = false;
  if (sketch.percent(50)) {
    sketch.result(other_operator(sketch, input, keeps_scale));
    return;
  }
  const Layer layer = any_layer(sketch);
  const Value x = input(layer.input);
  sketch.result(float_layer(sketch, layer, x, sketch.percent(50)));
}

}  // namespace

std::vector<Pattern> tfl_patterns() {
  using enum PassKind;
  return {{tfl_optimize, after_layer},
          {tfl_optimize, after_layer},
          {tfl_optimize, before_layer},
          {tfl_quantize, quantized_layer, false},
          {tfl_quantize, quantized_operator, false},
          {tfl_quantize, constant_to_quantize, false},
          {tfl_decompose_hybrid, hybrid_layer, false},
          {fold_constants, tfl_on_constants}};
}

}  // namespace tensorcheck::rewrites
