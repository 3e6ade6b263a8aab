#include <array>
#include <numeric>

#include "properties/programs/tensorflow/operators.h"

namespace tensorcheck::programs::tensorflow {
namespace {

void spell_format(Statement& s) { s.attribute("data_format", '"' + s.words(key::format) + '"'); }

void spell_tf_window(Statement& s) {
  const auto list = [&](const char* name, const Key& key, Int each) {
    const List edge(each, key.neutral);
    const List all = joined(joined(edge, s.step.parameters.at(key)), edge);
    s.attribute(name, "[" + list_text(in_format(s.step, all, each)) + "]");
  };
  spell_format(s);
  s.attribute("padding", '"' + s.words(key::padding) + '"');
  list("strides", key::stride, 1);
  if (s.step.parameters.contains(key::pad)) list("explicit_paddings", key::pad, 2);
  if (s.step.parameters.contains(key::kernel)) return list("ksize", key::kernel, 1);
  list("dilations", key::dilation, 1);
}

Type infer_tf_convolution(Step& step, const Operands& operands) {
  const Shape& input = operands[0].shape;
  const Shape& filter = operands[1].shape;
  require(rank(filter) == 4 && filter[2] == as_nhwc(step, input)[3], "the filter does not fit");
  const Int channels = step.op->name == "tf.Conv2D" ? filter[3] : filter[2] * filter[3];
  return operands[0].with_shape(windowed(step, input, dims(filter, 0, 2), channels));
}

Type infer_bias(Step& step, const Operands& operands) {
  require(operands[1].shape == Shape{as_nhwc(step, operands[0].shape).back()},
          "the bias does not fit");
  return operands[0];
}

Type infer_matmul(Step& step, const Operands& operands) {
  const List& turned = step.parameters[key::transposed];
  const Shape& a = operands[0].shape;
  const Shape& b = operands[1].shape;
  require(rank(b) == 2 && a[1 - turned[0]] == b[turned[1]], "the factors do not fit");
  return operands[0].with_shape({a[turned[0]], b[1 - turned[1]]});
}

void spell_matmul(Statement& s) {
  s.flag("transpose_a", s.step.parameters.at(key::transposed)[0] != 0);
  s.flag("transpose_b", s.step.parameters.at(key::transposed)[1] != 0);
}

void add_list(Statement& s, const List& entries, const Shape& shape) {
  s.operands.push_back(s.printer.constant({DType::s32, shape}, {entries.begin(), entries.end()}));
}

Type infer_pad(Step& step, const Operands& operands) {
  const List& cells = step.parameters[key::cells];
  Type type = operands[0];
  require(std::ssize(cells) == 2 * rank(type.shape), "the rank has changed");
  for (std::size_t i = 0; i < cells.size(); ++i) type.shape[i / 2] += cells[i];
  return type;
}

void spell_pad(Statement& s) {
  add_list(s, s.step.parameters.at(key::cells), {rank(s.input.shape), 2});
}

Type infer_space_to_depth(Step& /*step*/, const Operands& operands) {
  const Shape& x = operands[0].shape;
  require(x[1] % 2 == 0 && x[2] % 2 == 0, "the blocks do not fit");
  return operands[0].with_shape({x[0], x[1] / 2, x[2] / 2, 4 * x[3]});
}

void spell_space_to_depth(Statement& s) { s.attribute("block_size", "2"); }

Type infer_transpose(Step& step, const Operands& operands) {
  Shape shape = step.parameters[key::perms];
  require(rank(shape) == rank(operands[0].shape), "the rank has changed");
  for (Int& size : shape) size = operands[0].shape[size];
  return operands[0].with_shape(shape);
}

void spell_transpose(Statement& s) {
  add_list(s, s.step.parameters.at(key::perms), {rank(s.input.shape)});
}

/// To a matrix whose number of rows is left open.
Type infer_reshape(Step& step, const Operands& operands) {
  const Int count = element_count(operands[0].shape);
  const Int columns = std::gcd(step.number(key::columns), count);
  step.parameters[key::columns] = {columns};
  return operands[0].with_shape({count / columns, columns});
}

void spell_reshape(Statement& s) { add_list(s, {open_size, s.step.number(key::columns)}, {2}); }

Type infer_mean(Step& step, const Operands& operands) {
  return operands[0].with_shape({operands[0].shape[step.number(key::axis) % 2 == 0 ? 1 : 0]});
}

void spell_mean(Statement& s) { add_list(s, {s.step.number(key::axis)}, {1}); }

constexpr auto tf_table = std::to_array<OperatorInfo>({
    {"tf.Add", 1, float32, {}, 0, 6, nullptr, infer_broadcast},
    {"tf.AddV2", 1, float32, {}, 0, 6, nullptr, infer_broadcast},
    {"tf.AvgPool", 1, float32, {}, 4, 4, nullptr, infer_pool, spell_tf_window},
    {"tf.BiasAdd", 1, float32, {}, 2, 4, nullptr, infer_bias, spell_format},
    {"tf.Conv2D", 1, float32, {}, 4, 4, nullptr, infer_tf_convolution, spell_tf_window},
    {"tf.DepthwiseConv2dNative",
     1,
     float32,
     {},
     4,
     4,
     nullptr,
     infer_tf_convolution,
     spell_tf_window},
    {"tf.MatMul", 1, float32, {}, 2, 2, nullptr, infer_matmul, spell_matmul},
    {"tf.MaxPool", 1, float32, {}, 4, 4, nullptr, infer_pool, spell_tf_window},
    {"tf.Mean", 1, float32, {}, 2, 2, nullptr, infer_mean, spell_mean},
    {"tf.Mul", 1, float32, {}, 0, 6, nullptr, infer_broadcast},
    {"tf.Pad", 1, float32, {}, 1, 6, nullptr, infer_pad, spell_pad},
    {"tf.Relu", 1, float32, {}, 0, 6, nullptr, same_type},
    {"tf.Relu6", 1, float32, {}, 0, 6, nullptr, same_type},
    {"tf.Reshape", 1, float32, {}, 0, 6, nullptr, infer_reshape, spell_reshape},
    {"tf.Softmax", 1, float32, {}, 1, 6, nullptr, same_type},
    {"tf.SpaceToDepth", 1, float32, {}, 4, 4, nullptr, infer_space_to_depth, spell_space_to_depth},
    {"tf.Sub", 1, float32, {}, 0, 6, nullptr, infer_broadcast},
    {"tf.Transpose", 1, float32, {}, 1, 6, nullptr, infer_transpose, spell_transpose},
});

}  // namespace

std::span<const OperatorInfo> tf_operators() { return tf_table; }

Symbol write_tf_constant(Printer& printer, const Type& type, const Numbers& values) {
  return write_value(printer, "tf.Const", type, values);
}

}  // namespace tensorcheck::programs::tensorflow
