#include <fmt/format.h>

#include "properties/rewrites/patterns.h"
#include "properties/rewrites/windows.h"

namespace tensorcheck::rewrites {
namespace {

Value tf_const(Sketch& sketch, const Shape& shape) {
  return sketch.constant("tf.Const", sketch.numbers(shape));
}

Value list(Sketch& sketch, const std::vector<Int>& entries, Shape shape = {}) {
  if (shape.empty()) shape = {rank(entries)};
  return sketch.constant("tf.Const", Tensor({DType::s32, shape}, {entries.begin(), entries.end()}));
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

std::string any_padding(Sketch& sketch) { return sketch.one_of({"VALID", "SAME", "EXPLICIT"}); }

Value convolve(Sketch& sketch, const char* name, const Value& x, const Value& filter,
               const DrawnWindow& window, Format format, Int outputs) {
  return sketch.op(name, {x, filter},
                   format.attributes(window) + ", dilations = " +
                       format.spatial(window.rows.dilation, window.columns.dilation),
                   format.of(x.shape[0], window.rows.windows, window.columns.windows, outputs));
}

Value commuted(Sketch& sketch, const char* name, const Value& value, const Value& other) {
  return sketch.op(name, sketch.percent(20) ? std::vector{other, value} : std::vector{value, other},
                   "", broadcast_shape(value.shape, other.shape));
}

void mul_after_conv(Sketch& sketch) {
  const Format format{sketch.misses("data-format")};
  const DrawnWindow window = draw_window(sketch, any_padding(sketch), true);
  // In NCHW a vector runs along the width, and only one as long as the channels looks right.
  const Int outputs = format.channels_first ? window.columns.windows : sketch.between(1, 4);
  const Int inputs = sketch.between(1, 3);
  const Value x = sketch.argument(
      format.of(sketch.between(1, 2), window.rows.size, window.columns.size, inputs));
  const Shape shape{window.rows.kernel, window.columns.kernel, inputs, outputs};
  const Value filter = sketch.misses("constant") ? sketch.argument(shape) : tf_const(sketch, shape);
  Value value = convolve(sketch, "tf.Conv2D", x, filter, window, format, outputs);
  if (sketch.misses("one-use")) sketch.result(value);
  const Int bias = sketch.between(0, 2);
  if (bias == 1) {
    value = sketch.op("tf.BiasAdd", {value, tf_const(sketch, {outputs})}, format.attribute(),
                      value.shape);
  } else if (bias == 2) {
    const Value addend = tf_const(sketch, masked(value.shape, sketch.between(0, 15)));
    value = commuted(sketch, sketch.one_of({"tf.AddV2", "tf.Add"}), value, addend);
  }
  Shape multiplier = sketch.one_of<Shape>({{outputs}, {1, 1, 1, outputs}, {1, outputs}, {1}, {}});
  if (sketch.misses("per-channel")) multiplier = masked(value.shape, sketch.between(1, 15));
  if (sketch.misses("rank")) multiplier = {1, 1, 1, 1, value.shape[3]};
  value = commuted(sketch, "tf.Mul", value, tf_const(sketch, multiplier));
  if (sketch.percent(20)) value = sketch.op("tf.Relu6", {value}, "", value.shape);
  sketch.result(value);
}

/// An argument that a tf.Pad brings to `shape`.
Value padded_argument(Sketch& sketch, const Shape& shape) {
  Shape inner = shape;
  std::vector<Int> cells(8);
  const Int end = sketch.percent(15) ? 8 : 6;
  for (Int i = 2; i < end; ++i) {
    cells[i] = sketch.between(0, std::min<Int>(inner[i / 2] - 1, 4));
    inner[i / 2] -= cells[i];
  }
  return sketch.op("tf.Pad", {sketch.argument(inner), list(sketch, cells, {4, 2})}, "", shape);
}

void strided_conv(Sketch& sketch) {
  const Format format{sketch.misses("data-format")};
  const std::string padding = any_padding(sketch);
  const Int block = sketch.one_of<Int>({2, 2, 3, 4});
  const Int other_stride = sketch.misses("equal-strides") ? block + sketch.one_of({-1, 1}) : block;
  const Int dilation = sketch.misses("no-dilation") ? 2 : 1;
  const DrawnWindow window{padding,
                           draw_axis(sketch, padding, sketch.between(1, 11), block, dilation),
                           draw_axis(sketch, padding, sketch.between(1, 5), other_stride, 1)};
  const Int inputs = sketch.between(1, 3);
  const Int outputs = sketch.between(1, 3);
  const Shape shape =
      format.of(sketch.between(1, 2), window.rows.size, window.columns.size, inputs);
  const Value x = sketch.percent(40) ? padded_argument(sketch, shape) : sketch.argument(shape);
  const Shape taps{window.rows.kernel, window.columns.kernel, inputs, outputs};
  const Value filter = sketch.percent(50) ? sketch.argument(taps) : tf_const(sketch, taps);
  sketch.result(convolve(sketch, "tf.Conv2D", x, filter, window, format, outputs));
}

/// A constant, or just for one operand an argument.
Value operand(Sketch& sketch, const Shape& shape) {
  return sketch.misses("constant") ? sketch.argument(shape) : tf_const(sketch, shape);
}

Shape any_shape(Sketch& sketch, Int least_rank) {
  Shape shape(sketch.between(least_rank, 4));
  for (Int& size : shape) size = sketch.between(1, 3);
  return shape;
}

Value elementwise(Sketch& sketch) {
  const Value x = operand(sketch, any_shape(sketch, 1));
  if (sketch.percent(40)) {
    return sketch.op(sketch.one_of({"tf.Relu", "tf.Relu6", "tf.Softmax"}), {x}, "", x.shape);
  }
  const Value y = operand(sketch, masked(x.shape, sketch.between(0, 15)));
  return commuted(sketch, sketch.one_of({"tf.Add", "tf.AddV2", "tf.Sub", "tf.Mul"}), x, y);
}

Value windowed(Sketch& sketch) {
  const Format format{sketch.percent(30)};
  const bool pools = sketch.percent(40);
  const DrawnWindow window =
      draw_window(sketch, pools ? sketch.one_of({"VALID", "SAME"}) : any_padding(sketch), !pools);
  const auto& [padding, rows, columns] = window;
  const Int inputs = sketch.between(1, 3);
  const Value x = operand(sketch, format.of(sketch.between(1, 2), rows.size, columns.size, inputs));
  if (pools) {
    return sketch.op(
        sketch.one_of({"tf.MaxPool", "tf.AvgPool"}), {x},
        format.attributes(window) + ", ksize = " + format.spatial(rows.kernel, columns.kernel),
        format.of(x.shape[0], rows.windows, columns.windows, inputs));
  }
  const Int last = sketch.between(1, 3);
  const Value filter = operand(sketch, {rows.kernel, columns.kernel, inputs, last});
  return sketch.percent(50) ? convolve(sketch, "tf.DepthwiseConv2dNative", x, filter, window,
                                       format, inputs * last)
                            : convolve(sketch, "tf.Conv2D", x, filter, window, format, last);
}

Value product(Sketch& sketch) {
  const Shape sizes{sketch.between(1, 4), sketch.between(1, 4), sketch.between(1, 4)};
  const bool turn_a = sketch.percent(50);
  const bool turn_b = sketch.percent(50);
  const Value a = operand(sketch, {sizes[turn_a ? 1 : 0], sizes[turn_a ? 0 : 1]});
  const Value b = operand(sketch, {sizes[turn_b ? 2 : 1], sizes[turn_b ? 1 : 2]});
  const Value c = sketch.op("tf.MatMul", {a, b},
                            fmt::format("transpose_a = {}, transpose_b = {}", turn_a, turn_b),
                            {sizes[0], sizes[2]});
  return sketch.op("tf.BiasAdd", {c, operand(sketch, {sizes[2]})}, "", c.shape);
}

Value rearranged(Sketch& sketch) {
  const Shape shape{1, 2 * sketch.between(1, 2), 2, sketch.between(1, 3)};
  Value x = operand(sketch, shape);
  x = sketch.op("tf.Pad", {x, list(sketch, {1, 0, 0, 0, 1, 1, 0, 0}, {4, 2})}, "",
                {2, shape[1], 4, shape[3]});
  x = sketch.op("tf.SpaceToDepth", {x}, "block_size = 2", {2, shape[1] / 2, 2, 4 * shape[3]});
  x = sketch.op("tf.Transpose", {x, list(sketch, {3, 0, 2, 1})}, "",
                {x.shape[3], 2, 2, x.shape[1]});
  x = sketch.op("tf.Reshape", {x, list(sketch, {-1, 4})}, "", {element_count(x.shape) / 4, 4});
  const Int axis = sketch.between(-2, 1);
  return sketch.op("tf.Mean", {x, list(sketch, {axis})}, "", {x.shape[axis % 2 == 0 ? 1 : 0]});
}

void tf_on_constants(Sketch& sketch) {
  sketch.result(sketch.one_of({elementwise, windowed, windowed, product, rearranged})(sketch));
}

}  // namespace

std::vector<Pattern> tf_patterns() {
  return {{PassKind::tf_optimize, mul_after_conv},
          {PassKind::tf_space_to_depth, strided_conv},
          {PassKind::fold_constants, tf_on_constants}};
}

}  // namespace tensorcheck::rewrites
