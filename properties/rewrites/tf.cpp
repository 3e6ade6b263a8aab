#include <fmt/format.h>

#include "properties/rewrites/patterns.h"
#include "properties/rewrites/windows.h"

namespace tensorcheck::rewrites {
namespace {

Value tf_const(FunctionWriter& writer, const Shape& shape) {
  return writer.constant("tf.Const", writer.numbers(shape));
}

Value list(FunctionWriter& writer, const std::vector<Int>& entries, Shape shape = {}) {
  if (shape.empty()) shape = {rank(entries)};
  return writer.constant("tf.Const", Tensor({DType::s32, shape}, {entries.begin(), entries.end()}));
}

/// An image's four dimensions in one data format.
struct Format {
  bool channels_first = false;

  template <class T>
  std::vector<T> of(const T& batch, const T& rows, const T& columns, const T& channels) const {
    return channels_first ? std::vector{batch, channels, rows, columns}
                          : std::vector{batch, rows, columns, channels};
  }
  std::string attribute() const {
    return fmt::format("data_format = \"{}\"", channels_first ? "NCHW" : "NHWC");
  }
  std::string spatial(Int rows, Int columns) const {
    return fmt::format("[{}]", fmt::join(of<Int>(1, rows, columns, 1), ", "));
  }
  std::string attributes(const DrawnWindow& window) const {
    const auto& [padding, rows, columns] = window;
    std::string text = fmt::format("{}, padding = \"{}\", strides = {}", attribute(), padding,
                                   spatial(rows.stride, columns.stride));
    if (padding != "EXPLICIT") return text;
    const auto pair = [](const DrawnAxis& a) { return fmt::format("{}, {}", a.before, a.after); };
    return fmt::format("{}, explicit_paddings = [{}]", text,
                       fmt::join(of<std::string>("0, 0", pair(rows), pair(columns), "0, 0"), ", "));
  }
};

std::string any_padding(FunctionWriter& writer) {
  return writer.one_of({"VALID", "SAME", "EXPLICIT"});
}

Value convolve(FunctionWriter& writer, const char* name, const Value& x, const Value& filter,
               const DrawnWindow& window, Format format, Int outputs) {
  return writer.op(name, {x, filter},
                   format.attributes(window) + ", dilations = " +
                       format.spatial(window.rows.dilation, window.columns.dilation),
                   format.of(x.shape[0], window.rows.windows, window.columns.windows, outputs));
}

Value commuted(FunctionWriter& writer, const char* name, const Value& value, const Value& other) {
  return writer.op(name, writer.percent(20) ? std::vector{other, value} : std::vector{value, other},
                   "", broadcast_shape(value.shape, other.shape));
}

void mul_after_conv(FunctionWriter& writer) {
  const Format format{writer.misses("data-format")};
  const DrawnWindow window = draw_window(writer, any_padding(writer), true);
  // In NCHW a vector runs along the width, and only one as long as the channels looks right.
  const Int outputs = format.channels_first ? window.columns.windows : writer.between(1, 4);
  const Int inputs = writer.between(1, 3);
  const Value x = writer.argument(
      format.of(writer.between(1, 2), window.rows.size, window.columns.size, inputs));
  const Shape shape{window.rows.kernel, window.columns.kernel, inputs, outputs};
  const Value filter = writer.misses("constant") ? writer.argument(shape) : tf_const(writer, shape);
  Value value = convolve(writer, "tf.Conv2D", x, filter, window, format, outputs);
  if (writer.misses("one-use")) writer.result(value);
  const Int bias = writer.between(0, 2);
  if (bias == 1) {
    value = writer.op("tf.BiasAdd", {value, tf_const(writer, {outputs})}, format.attribute(),
                      value.shape);
  } else if (bias == 2) {
    const Value addend = tf_const(writer, masked(value.shape, writer.between(0, 15)));
    value = commuted(writer, writer.one_of({"tf.AddV2", "tf.Add"}), value, addend);
  }
  Shape multiplier = writer.one_of<Shape>({{outputs}, {1, 1, 1, outputs}, {1, outputs}, {1}, {}});
  if (writer.misses("per-channel")) multiplier = masked(value.shape, writer.between(1, 15));
  if (writer.misses("rank")) multiplier = {1, 1, 1, 1, value.shape[3]};
  value = commuted(writer, "tf.Mul", value, tf_const(writer, multiplier));
  if (writer.percent(20)) value = writer.op("tf.Relu6", {value}, "", value.shape);
  writer.result(value);
}

/// An argument that a tf.Pad brings to `shape`.
Value padded_argument(FunctionWriter& writer, const Shape& shape) {
  Shape inner = shape;
  std::vector<Int> cells(8);
  const Int end = writer.percent(15) ? 8 : 6;
  for (Int i = 2; i < end; ++i) {
    cells[i] = writer.between(0, std::min<Int>(inner[i / 2] - 1, 4));
    inner[i / 2] -= cells[i];
  }
  return writer.op("tf.Pad", {writer.argument(inner), list(writer, cells, {4, 2})}, "", shape);
}

void strided_conv(FunctionWriter& writer) {
  const Format format{writer.misses("data-format")};
  const std::string padding = any_padding(writer);
  const Int block = writer.one_of<Int>({2, 2, 3, 4});
  const Int other_stride = writer.misses("equal-strides") ? block + writer.one_of({-1, 1}) : block;
  const Int dilation = writer.misses("no-dilation") ? 2 : 1;
  const DrawnWindow window{padding,
                           draw_axis(writer, padding, writer.between(1, 11), block, dilation),
                           draw_axis(writer, padding, writer.between(1, 5), other_stride, 1)};
  const Int inputs = writer.between(1, 3);
  const Int outputs = writer.between(1, 3);
  const Shape shape =
      format.of(writer.between(1, 2), window.rows.size, window.columns.size, inputs);
  const Value x = writer.percent(40) ? padded_argument(writer, shape) : writer.argument(shape);
  const Shape taps{window.rows.kernel, window.columns.kernel, inputs, outputs};
  const Value filter = writer.percent(50) ? writer.argument(taps) : tf_const(writer, taps);
  writer.result(convolve(writer, "tf.Conv2D", x, filter, window, format, outputs));
}

/// A constant, or just for one operand an argument.
Value operand(FunctionWriter& writer, const Shape& shape) {
  return writer.misses("constant") ? writer.argument(shape) : tf_const(writer, shape);
}

Shape any_shape(FunctionWriter& writer, Int least_rank) {
  Shape shape(writer.between(least_rank, 4));
  for (Int& size : shape) size = writer.between(1, 3);
  return shape;
}

Value elementwise(FunctionWriter& writer) {
  const Value x = operand(writer, any_shape(writer, 1));
  if (writer.percent(40)) {
    return writer.op(writer.one_of({"tf.Relu", "tf.Relu6", "tf.Softmax"}), {x}, "", x.shape);
  }
  const Value y = operand(writer, masked(x.shape, writer.between(0, 15)));
  return commuted(writer, writer.one_of({"tf.Add", "tf.AddV2", "tf.Sub", "tf.Mul"}), x, y);
}

Value windowed(FunctionWriter& writer) {
  const Format format{writer.percent(30)};
  const bool pools = writer.percent(40);
  const DrawnWindow window =
      draw_window(writer, pools ? writer.one_of({"VALID", "SAME"}) : any_padding(writer), !pools);
  const auto& [padding, rows, columns] = window;
  const Int inputs = writer.between(1, 3);
  const Value x = operand(writer, format.of(writer.between(1, 2), rows.size, columns.size, inputs));
  if (pools) {
    return writer.op(
        writer.one_of({"tf.MaxPool", "tf.AvgPool"}), {x},
        format.attributes(window) + ", ksize = " + format.spatial(rows.kernel, columns.kernel),
        format.of(x.shape[0], rows.windows, columns.windows, inputs));
  }
  const Int last = writer.between(1, 3);
  const Value filter = operand(writer, {rows.kernel, columns.kernel, inputs, last});
  return writer.percent(50) ? convolve(writer, "tf.DepthwiseConv2dNative", x, filter, window,
                                       format, inputs * last)
                            : convolve(writer, "tf.Conv2D", x, filter, window, format, last);
}

Value product(FunctionWriter& writer) {
  const Shape sizes{writer.between(1, 4), writer.between(1, 4), writer.between(1, 4)};
  const bool turn_a = writer.percent(50);
  const bool turn_b = writer.percent(50);
  const Value a = operand(writer, {sizes[turn_a ? 1 : 0], sizes[turn_a ? 0 : 1]});
  const Value b = operand(writer, {sizes[turn_b ? 2 : 1], sizes[turn_b ? 1 : 2]});
  const Value c = writer.op("tf.MatMul", {a, b},
                            fmt::format("transpose_a = {}, transpose_b = {}", turn_a, turn_b),
                            {sizes[0], sizes[2]});
  return writer.op("tf.BiasAdd", {c, operand(writer, {sizes[2]})}, "", c.shape);
}

Value rearranged(FunctionWriter& writer) {
  const Shape shape{1, 2 * writer.between(1, 2), 2, writer.between(1, 3)};
  Value x = operand(writer, shape);
  x = writer.op("tf.Pad", {x, list(writer, {1, 0, 0, 0, 1, 1, 0, 0}, {4, 2})}, "",
                {2, shape[1], 4, shape[3]});
  x = writer.op("tf.SpaceToDepth", {x}, "block_size = 2", {2, shape[1] / 2, 2, 4 * shape[3]});
  x = writer.op("tf.Transpose", {x, list(writer, {3, 0, 2, 1})}, "",
                {x.shape[3], 2, 2, x.shape[1]});
  x = writer.op("tf.Reshape", {x, list(writer, {-1, 4})}, "", {element_count(x.shape) / 4, 4});
  const Int axis = writer.between(-2, 1);
  return writer.op("tf.Mean", {x, list(writer, {axis})}, "", {x.shape[axis % 2 == 0 ? 1 : 0]});
}

void tf_on_constants(FunctionWriter& writer) {
  writer.result(writer.one_of({elementwise, windowed, windowed, product, rearranged})(writer));
}

}  // namespace

std::vector<Pattern> tf_patterns() {
  return {{PassKind::tf_optimize, mul_after_conv},
          {PassKind::tf_space_to_depth, strided_conv},
          {PassKind::fold_constants, tf_on_constants}};
}

}  // namespace tensorcheck::rewrites
