#include <fmt/format.h>

#include <functional>

#include "properties/rewrites/patterns.h"
#include "properties/rewrites/windows.h"
#include "support/text.h"

namespace tensorcheck::rewrites {
namespace {

Value pseudo_const(FunctionWriter& writer, const Shape& shape, bool nonzero = false) {
  return writer.constant("tfl.pseudo_const", writer.numbers(shape, nonzero));
}

Value no_value(FunctionWriter& writer) {
  return writer.op("tfl.no_value", {}, "value", {}, "none");
}

std::string fused(FunctionWriter& writer, bool active) {
  return fmt::format("fused_activation_function = \"{}\"",
                     active ? writer.one_of({"RELU", "RELU6", "RELU_N1_TO_1"}) : "NONE");
}

const char* any_relu(FunctionWriter& writer) {
  return writer.one_of({"tfl.relu", "tfl.relu6", "tfl.relu_n1_to_1"});
}

const char* any_binary(FunctionWriter& writer) {
  return writer.one_of({"tfl.add", "tfl.sub", "tfl.mul", "tfl.div"});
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
  Value apply(FunctionWriter& writer, const std::vector<Value>& operands, bool active,
              const std::string& element = "f32") const {
    return writer.op(name, operands, attributes + ", " + fused(writer, active), result, element);
  }
};

Layer fully_connected(FunctionWriter& writer) {
  const Shape input{writer.between(1, 2), writer.between(1, 3), writer.between(1, 5)};
  const Int outputs = writer.between(1, 4);
  const bool keep = writer.percent(40);
  return {"tfl.fully_connected",
          fmt::format("keep_num_dims = {}, weights_format = \"DEFAULT\"", keep),
          input,
          {outputs, input[2]},
          keep ? Shape{input[0], input[1], outputs} : Shape{input[0] * input[1], outputs}};
}

/// Its weights have the shape of a depthwise filter.
Layer windowed(FunctionWriter& writer, bool pools) {
  const auto [padding, rows, columns] =
      draw_window(writer, writer.one_of({"VALID", "SAME"}), !pools);
  const Shape input{writer.between(1, 2), rows.size, columns.size, writer.between(1, 3)};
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

Layer any_pool(FunctionWriter& writer) {
  Layer pool = windowed(writer, true);
  pool.name = writer.one_of({"tfl.max_pool_2d", "tfl.average_pool_2d"});
  return pool;
}

Layer any_layer(FunctionWriter& writer) {
  const Int kind = writer.between(0, 2);
  if (kind == 0) return fully_connected(writer);
  Layer layer = windowed(writer, false);
  const Int count = writer.between(1, 3);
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

Value float_layer(FunctionWriter& writer, const Layer& layer, const Value& x, bool active) {
  const Value weights = writer.misses("constant") ? writer.argument(layer.weights)
                                                  : pseudo_const(writer, layer.weights);
  const Value bias =
      writer.percent(25) ? no_value(writer) : pseudo_const(writer, {layer.channels()});
  return layer.apply(writer, {x, weights, bias}, active);
}

/// `value` combined with a constant.
Value with_constant(FunctionWriter& writer, const char* name, const Value& value, bool active) {
  const Int channels = value.shape.back();
  Shape shape = writer.one_of<Shape>({{channels}, {1, channels}, {1}, {}});
  if (writer.misses("per-channel")) shape = masked(value.shape, writer.between(1, 15));
  if (writer.misses("rank")) shape = {1, 1, 1, 1, channels};
  const Value other = pseudo_const(writer, shape, /*nonzero=*/true);
  const bool left =
      matches("tfl.add|tfl.mul", name) ? writer.percent(20) : writer.misses("constant-right", 35);
  return writer.op(name, left ? std::vector{other, value} : std::vector{value, other},
                   fused(writer, active), broadcast_shape(value.shape, shape));
}

void after_layer(FunctionWriter& writer) {
  const Layer layer = any_layer(writer);
  const Value x = writer.argument(layer.input);
  Value value = float_layer(writer, layer, x, writer.misses("no-activation"));
  if (writer.misses("one-use")) writer.result(value);
  for (Int count = writer.one_of({1, 1, 2, 0}); count > 0; --count) {
    const char* const name = any_binary(writer);
    value = with_constant(writer, name, value, writer.percent(25));
  }
  if (writer.percent(40)) value = writer.op(any_relu(writer), {value}, "", value.shape);
  writer.result(value);
}

void before_layer(FunctionWriter& writer) {
  Layer layer = fully_connected(writer);
  const char* const name = writer.one_of({"tfl.mul", "tfl.add"});
  const Value x = writer.argument(layer.input);
  const Value input = with_constant(writer, name, x, writer.misses("no-activation"));
  if (layer.result.size() > 2)
    layer.result = joined(dims(input.shape, 0, rank(input.shape) - 1), {layer.channels()});
  writer.result(float_layer(writer, layer, input, writer.percent(30)));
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

Quantized activation_type(FunctionWriter& writer, bool is_unsigned) {
  return {.is_unsigned = is_unsigned,
          .scales = {writer.one_of({0.125, 0.023528476789885875, 0.05, 0.3})},
          .zero_point = writer.one_of({0, -128, -3, 17}) + (is_unsigned ? 128 : 0)};
}

Quantized weights_type(FunctionWriter& writer, const Layer& layer, bool is_unsigned) {
  Quantized type{is_unsigned, 8, is_unsigned ? "<1:255>" : "<-127:127>"};
  type.zero_point = is_unsigned ? writer.between(120, 136) : 0;
  type.axis = !is_unsigned && writer.percent(50) ? layer.channel_axis() : -1;
  type.scales.resize(type.axis < 0 ? 1 : layer.channels());
  for (double& scale : type.scales) scale = writer.one_of({0x1p-6, 0.021826678373682216, 0.011});
  return type;
}

Quantized bias_type(const Quantized& weights, double input_scale) {
  Quantized type{.bits = 32, .scales = weights.scales, .axis = std::min<Int>(weights.axis, 0)};
  for (double& scale : type.scales) scale *= input_scale;
  return type;
}

Value quantize(FunctionWriter& writer, const Value& value, const Quantized& type) {
  return writer.op("tfl.quantize", {value}, "qtype = " + Value{"", value.shape, type.text()}.type(),
                   value.shape, type.text());
}

Value dequantize(FunctionWriter& writer, const Value& value) {
  return writer.op("tfl.dequantize", {value}, "", value.shape);
}

/// A pseudo_qconst, or a quantize of a constant.
Value quantized_constant(FunctionWriter& writer, const Shape& shape, const Quantized& type) {
  if (writer.percent(50)) return quantize(writer, pseudo_const(writer, shape), type);
  // The bytes of u8 are written as i8, and neither narrow range has the byte that they then avoid.
  Tensor stored = type.bits == 32 ? writer.integers({DType::s32, shape}, -2000, 2000)
                                  : writer.integers({DType::s8, shape}, -127, 127);
  for (Int i = 0; type.is_unsigned && i < stored.size(); ++i) {
    stored.set_integer(i, stored.integer_at(i) + 128);
  }
  return writer.op("tfl.pseudo_qconst", {},
                   fmt::format("qtype = {}, value = {}", Value{"", shape, type.text()}.type(),
                               FunctionWriter::dense(stored)),
                   shape, type.text());
}

Value quantized_input(FunctionWriter& writer, const Shape& shape, const Quantized& type) {
  return writer.percent(50) ? quantize(writer, writer.argument(shape), type)
                            : writer.argument(shape, type.text());
}

void finish_quantized(FunctionWriter& writer, const Value& real, const Quantized& type) {
  if (writer.misses("one-use")) writer.result(real);
  const Value stored = quantize(writer, real, type);
  writer.result(writer.percent(30) ? dequantize(writer, stored) : stored);
}

void quantized_layer(FunctionWriter& writer) {
  const Layer layer = any_layer(writer);
  const bool is_unsigned = writer.percent(40);
  const Quantized input = activation_type(writer, is_unsigned);
  const Quantized weights = weights_type(writer, layer, is_unsigned);
  const Quantized bias =
      bias_type(weights, input.scales[0] * (writer.misses("bias-scale") ? 3 : 1));
  const Value x = dequantize(writer, quantized_input(writer, layer.input, input));
  const Value w = writer.misses("all-quantized")
                      ? pseudo_const(writer, layer.weights)
                      : dequantize(writer, quantized_constant(writer, layer.weights, weights));
  const Value b = writer.percent(15)
                      ? no_value(writer)
                      : dequantize(writer, quantized_constant(writer, {layer.channels()}, bias));
  const Value y = layer.apply(writer, {x, w, b}, writer.percent(50));
  finish_quantized(writer, y, activation_type(writer, is_unsigned));
}

/// An operator without weights, on the operands that `input` gives. It leaves `keeps_scale` alone
/// unless it only selects, averages or moves elements.
Value other_operator(FunctionWriter& writer, const std::function<Value(const Shape&)>& input,
                     bool& keeps_scale) {
  const Int kind = writer.between(0, 3);
  if (kind == 0) {
    const Layer pool = any_pool(writer);
    keeps_scale = true;
    const Value x = input(pool.input);
    return pool.apply(writer, {x}, writer.percent(30));
  }
  const Value x = input({writer.between(1, 3), writer.between(1, 4)});
  if (kind == 1) {
    keeps_scale = true;
    const Value shape = writer.constant("tfl.pseudo_const", Tensor({DType::s32, {1}}, {-1}));
    return writer.op("tfl.reshape", {x, shape}, "", {element_count(x.shape)});
  }
  if (kind == 2) {
    return writer.percent(30) ? writer.op("tfl.softmax", {x}, "beta = 0.5 : f32", x.shape)
                              : writer.op(any_relu(writer), {x}, "", x.shape);
  }
  const Value y = input(masked(x.shape, writer.between(0, 3)));
  const char* const name = writer.one_of({"tfl.add", "tfl.sub", "tfl.mul"});
  return writer.op(name, {x, y}, fused(writer, writer.percent(30)), x.shape);
}

void quantized_operator(FunctionWriter& writer) {
  const bool is_unsigned = writer.percent(40);
  const Quantized type = activation_type(writer, is_unsigned);
  const auto input = [&](const Shape& shape) {
    return dequantize(writer, quantized_input(writer, shape, type));
  };
  bool keeps_scale = writer.percent(15);
  const Value y = keeps_scale ? input({3}) : other_operator(writer, input, keeps_scale);
  const bool same = keeps_scale && !writer.misses("same-scale", 40);
  finish_quantized(writer, y, same ? type : activation_type(writer, is_unsigned));
}

void constant_to_quantize(FunctionWriter& writer) {
  Quantized type = activation_type(writer, writer.percent(50));
  if (writer.percent(50)) type.range = type.is_unsigned ? "<1:254>" : "<-127:126>";
  if (writer.percent(50)) type.scales = {writer.one_of({2.0, 0.01})};  // Ties, and saturation.
  const Value real = pseudo_const(writer, {writer.between(1, 8)});
  finish_quantized(writer, real, type);
}

void hybrid_layer(FunctionWriter& writer) {
  const Layer layer = any_layer(writer);
  const bool integer = writer.misses("mixed");
  const Quantized input = activation_type(writer, false);
  const Quantized weights = weights_type(writer, layer, false);
  const Value x = integer || writer.percent(25) ? quantized_input(writer, layer.input, input)
                                                : writer.argument(layer.input);
  const Value w = quantized_constant(writer, layer.weights, weights);
  const Shape shape{layer.channels()};
  const Value b =
      integer ? writer.constant("tfl.pseudo_const", writer.integers({DType::s32, shape}, -99, 99))
      : writer.percent(50) ? quantized_constant(writer, shape, bias_type(weights, input.scales[0]))
                           : pseudo_const(writer, shape);
  const std::string element =
      integer || writer.percent(25) ? activation_type(writer, false).text() : "f32";
  writer.result(layer.apply(writer, {x, w, b}, writer.percent(30), element));
}

void tfl_on_constants(FunctionWriter& writer) {
  const auto input = [&](const Shape& shape) {
    return writer.misses("constant") ? writer.argument(shape) : pseudo_const(writer, shape);
  };
  bool keeps_scale = false;
  if (writer.percent(50)) {
    writer.result(other_operator(writer, input, keeps_scale));
    return;
  }
  const Layer layer = any_layer(writer);
  const Value x = input(layer.input);
  writer.result(float_layer(writer, layer, x, writer.percent(50)));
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
