#include <algorithm>

#include "properties/engine/draw.h"
#include "properties/programs/tensorflow/dialect.h"
#include "properties/programs/tensorflow/operators.h"

namespace tensorcheck::programs::tensorflow {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

Int any_padding() { return between(valid_padding, explicit_padding); }

Int commuted(Builder& builder, const char* name, Int value, Int other) {
  return builder.append(name, percent(20) ? List{other, value} : List{value, other});
}

Int mul_after_conv(Builder& builder) {
  DrawnWindow window = draw_window(any_padding(), false);
  const Int channels_first = builder.misses() ? 1 : 0;
  window.step.parameters[key::format] = {channels_first};
  const Int inputs = between(1, 3);
  const Shape input = window.draw_input(inputs);
  // In NCHW a vector runs along the width, and only one as long as the channels looks right.
  const Int outputs =
      channels_first != 0 ? windowed(window.step, input, window.kernel, 1)[3] : between(1, 4);
  Int value = builder.append("tf.Conv2D",
                             {plain_argument(builder, input),
                              wanted_constant(builder, joined(window.kernel, {inputs, outputs}))},
                             window.step);
  want_one_use(builder, value);
  if (const Int bias = between(0, 2); bias == 1) {
    value = builder.append("tf.BiasAdd", {value, plain_constant(builder, {outputs})},
                           {.parameters = {{key::format, {channels_first}}}});
  } else if (bias == 2) {
    const Int addend = plain_constant(builder, masked(builder.type(value).shape, between(0, 15)));
    value = commuted(builder, one_of({"tf.AddV2", "tf.Add"}), value, addend);
  }
  const Int multiplier = plain_constant(builder, draw_per_channel(builder, value));
  value = commuted(builder, "tf.Mul", value, multiplier);
  return percent(20) ? builder.append("tf.Relu6", {value}) : value;
}

void note_for_mul(Description& d) {
  d.misses_if(d.step.number(key::format) != 0, "data-format");
  d.misses_if(d.step.op->name == "tf.Conv2D" && !d.operand(1).is_constant(), "constant");
  d.misses_if(shares_an_operation(d), "one-use");
  if (d.step.op->name == "tf.Mul") note_per_channel(d);
}

/// An argument that a tf.Pad brings to `shape`.
Int padded_argument(Builder& builder, Shape shape) {
  List cells(8);
  const Int end = percent(15) ? 8 : 6;
  for (Int i = 2; i < end; ++i)
    shape[i / 2] -= cells[i] = between(0, std::min<Int>(shape[i / 2] - 1, 4));
  return builder.append("tf.Pad", {plain_argument(builder, shape)},
                        {.parameters = {{key::cells, cells}}});
}

Int strided_conv(Builder& builder) {
  DrawnWindow window(any_padding());
  window.step.parameters[key::format] = {builder.misses() ? 1 : 0};
  const Int block = one_of<Int>({2, 2, 3, 4});
  const Int other_stride = builder.misses() ? block + one_of({-1, 1}) : block;
  const Int dilation = builder.misses() ? 2 : 1;
  window.add_axis(between(1, 11), block, dilation);
  window.add_axis(between(1, 5), other_stride, 1);
  const Int inputs = between(1, 3);
  const Shape shape = window.draw_input(inputs);
  const Int x = percent(40) ? padded_argument(builder, shape) : plain_argument(builder, shape);
  const Shape taps = joined(window.kernel, {inputs, between(1, 3)});
  const Int filter = percent(50) ? plain_argument(builder, taps) : plain_constant(builder, taps);
  return builder.append("tf.Conv2D", {x, filter}, window.step);
}

void note_for_blocks(Description& d) {
  if (d.step.op->name != "tf.Conv2D") return;
  const List& strides = d.step.parameters.at(key::stride);
  d.misses_if(d.step.number(key::format) != 0, "data-format");
  d.misses_if(strides[0] != strides[1], "equal-strides");
  d.misses_if(d.step.parameters.at(key::dilation) != List{1, 1}, "no-dilation");
}

Int elementwise(Builder& builder) {
  Shape shape(between(1, 4));
  for (Int& size : shape) size = between(1, 3);
  const Int x = wanted_constant(builder, shape);
  if (percent(40)) return builder.append(one_of({"tf.Relu", "tf.Relu6", "tf.Softmax"}), {x});
  const Int y = wanted_constant(builder, masked(shape, between(0, 15)));
  return commuted(builder, one_of({"tf.Add", "tf.AddV2", "tf.Sub", "tf.Mul"}), x, y);
}

Int pool_or_convolution(Builder& builder) {
  const bool pools = percent(40);
  DrawnWindow window =
      draw_window(pools ? between(valid_padding, same_padding) : any_padding(), pools);
  window.step.parameters[key::format] = {percent(30) ? 1 : 0};
  const Int inputs = between(1, 3);
  const Int x = wanted_constant(builder, window.draw_input(inputs));
  if (pools) return builder.append(one_of({"tf.MaxPool", "tf.AvgPool"}), {x}, window.step);
  const Int filter = wanted_constant(builder, joined(window.kernel, {inputs, between(1, 3)}));
  return builder.append(one_of({"tf.DepthwiseConv2dNative", "tf.Conv2D"}), {x, filter},
                        window.step);
}

Int product(Builder& builder) {
  const Shape sizes{between(1, 4), between(1, 4), between(1, 4)};
  const List turned{between(0, 1), between(0, 1)};
  const Int a = wanted_constant(builder, {sizes[turned[0]], sizes[1 - turned[0]]});
  const Int b = wanted_constant(builder, {sizes[1 + turned[1]], sizes[2 - turned[1]]});
  const Int c = builder.append("tf.MatMul", {a, b}, {.parameters = {{key::transposed, turned}}});
  return builder.append("tf.BiasAdd", {c, wanted_constant(builder, {sizes[2]})});
}

Int rearranged(Builder& builder) {
  Int x = wanted_constant(builder, {1, 2 * between(1, 2), 2, between(1, 3)});
  x = builder.append("tf.Pad", {x}, {.parameters = {{key::cells, {1, 0, 0, 0, 1, 1, 0, 0}}}});
  x = builder.append("tf.SpaceToDepth", {x});
  x = builder.append("tf.Transpose", {x}, {.parameters = {{key::perms, draw::permutation(4)}}});
  x = builder.append("tf.Reshape", {x}, {.parameters = {{key::columns, {4}}}});
  return builder.append("tf.Mean", {x}, {.parameters = {{key::axis, {between(-2, 1)}}}});
}

Int tf_on_constants(Builder& builder) {
  return one_of({elementwise, pool_or_convolution, pool_or_convolution, product, rearranged})(
      builder);
}

}  // namespace

const DrawnDialect& tf_dialect() {
  static const DrawnDialect record{
      .name = "tf",
      .title = "tf",
      .operators = operators_of({tf_operators()}),
      .constant = write_tf_constant,
      .plain_types = {},
      .patterns = {{PassKind::tf_optimize, mul_after_conv, note_for_mul},
                   {PassKind::tf_space_to_depth, strided_conv, note_for_blocks},
                   {PassKind::fold_constants, tf_on_constants, note_arguments}}};
  return record;
}

}  // namespace tensorcheck::programs::tensorflow
