#include <fmt/core.h>

#include <array>

#include "properties/programs/tensorflow/operators.h"

namespace tensorcheck::programs::tensorflow {
namespace {

void spell_activation(Statement& s) {
  s.attribute("fused_activation_function", '"' + s.words(key::activation) + '"');
}

void spell_tfl_window(Statement& s) {
  const auto pair = [&](const Key& key, const char* rows, const char* columns) {
    s.attribute(rows, fmt::format("{} : i32", s.step.parameters.at(key)[0]));
    s.attribute(columns, fmt::format("{} : i32", s.step.parameters.at(key)[1]));
  };
  spell_activation(s);
  s.attribute("padding", '"' + s.words(key::padding) + '"');
  pair(key::stride, "stride_h", "stride_w");
  if (s.step.parameters.contains(key::kernel))
    return pair(key::kernel, "filter_height", "filter_width");
  pair(key::dilation, "dilation_h_factor", "dilation_w_factor");
}

/// A layer takes an input, weights and perhaps a bias. The element type of its result is free.
Type infer_layer(Step& step, const Operands& operands) {
  const bool dense = step.op->name == "tfl.fully_connected";
  const bool depthwise = step.op->name == "tfl.depthwise_conv_2d";
  require(operands.types.size() > 1 && rank(operands[1].shape) == (dense ? 2 : 4),
          "it has no weights");
  const Shape& weights = operands[1].shape;
  Shape shape = operands[0].shape;
  const Int channels = weights[depthwise ? 3 : 0];
  require(depthwise ? weights[0] == 1 && channels % shape[3] == 0 : weights.back() == shape.back(),
          "the weights do not fit");
  require(operands.types.size() == 2 || operands[2].shape == Shape{channels},
          "the bias does not fit");
  if (!dense) return step.type.with_shape(windowed(step, shape, dims(weights, 1, 3), channels));
  if (step.number(key::keep_dimensions) == 0) shape = {element_count(shape) / shape.back(), 0};
  shape.back() = channels;
  return step.type.with_shape(shape);
}

void spell_layer(Statement& s) {
  if (s.operands.size() == 2)
    s.operands.push_back(s.printer.define("\"tfl.no_value\"() {value} : () -> none", "none"));
  if (s.name == "tfl.depthwise_conv_2d")
    s.attribute("depth_multiplier",
                fmt::format("{} : i32", s.step.type.shape[3] / s.input.shape[3]));
  if (s.name != "tfl.fully_connected") return spell_tfl_window(s);
  spell_activation(s);
  s.flag("keep_num_dims", s.step.number(key::keep_dimensions) != 0);
  s.attribute("weights_format", "\"DEFAULT\"");
}

Type infer_flattened(Step& /*step*/, const Operands& operands) {
  return operands[0].with_shape({element_count(operands[0].shape)});
}

void spell_flattened(Statement& s) {
  s.operands.push_back(s.printer.constant({DType::s32, {1}}, {open_size}));
}

void spell_softmax(Statement& s) { s.attribute("beta", "0.5 : f32"); }

Type infer_quantize(Step& step, const Operands& operands) {
  return step.type.with_shape(operands[0].shape);
}

void spell_quantize(Statement& s) { s.attribute("qtype", type_text(s.step.type)); }

Type infer_dequantize(Step& /*step*/, const Operands& operands) {
  require(operands[0].quantized.has_value(), "it takes a quantized tensor");
  return {DType::f32, operands[0].shape};
}

constexpr Types stored{DType::s8, DType::u8, DType::s32};

constexpr OperatorInfo layer(std::string_view name, Int least_rank, Int most_rank) {
  OperatorInfo op{name,      1,       float32 | stored, {},         least_rank,
                  most_rank, nullptr, infer_layer,      spell_layer};
  op.variadic = true;
  return op;
}

constexpr auto tfl_table = std::to_array<OperatorInfo>({
    {"tfl.add", 1, float32, {}, 0, 6, nullptr, infer_broadcast, spell_activation},
    {"tfl.average_pool_2d", 1, float32, {}, 4, 4, nullptr, infer_pool, spell_tfl_window},
    layer("tfl.conv_2d", 4, 4),
    layer("tfl.depthwise_conv_2d", 4, 4),
    {"tfl.dequantize", 1, stored, {}, 0, 6, nullptr, infer_dequantize},
    {"tfl.div", 1, float32, {}, 0, 6, nullptr, infer_broadcast, spell_activation},
    layer("tfl.fully_connected", 2, 6),
    {"tfl.max_pool_2d", 1, float32, {}, 4, 4, nullptr, infer_pool, spell_tfl_window},
    {"tfl.mul", 1, float32, {}, 0, 6, nullptr, infer_broadcast, spell_activation},
    {"tfl.quantize", 1, float32, {}, 0, 6, nullptr, infer_quantize, spell_quantize},
    {"tfl.relu", 1, float32, {}, 0, 6, nullptr, same_type},
    {"tfl.relu6", 1, float32, {}, 0, 6, nullptr, same_type},
    {"tfl.relu_n1_to_1", 1, float32, {}, 0, 6, nullptr, same_type},
    {"tfl.reshape", 1, float32, {}, 0, 6, nullptr, infer_flattened, spell_flattened},
    {"tfl.softmax", 1, float32, {}, 1, 6, nullptr, same_type, spell_softmax},
    {"tfl.sub", 1, float32, {}, 0, 6, nullptr, infer_broadcast, spell_activation},
});

}  // namespace

std::span<const OperatorInfo> tfl_operators() { return tfl_table; }

Symbol write_tfl_constant(Printer& printer, const Type& type, const Numbers& values) {
  if (!type.quantized) return write_value(printer, "tfl.pseudo_const", type, values);
  // The bytes of u8 are written as i8.
  const DType storage = type.dtype == DType::u8 ? DType::s8 : type.dtype;
  Numbers bits = values;
  for (Number& value : bits) value = static_cast<Number>(wrap(static_cast<Int>(value), storage));
  return printer.define(
      fmt::format("\"tfl.pseudo_qconst\"() {{qtype = {0}, value = {1}}} : () -> {0}",
                  type_text(type), constant_text({storage, type.shape}, bits)),
      type_text(type));
}

}  // namespace tensorcheck::programs::tensorflow
