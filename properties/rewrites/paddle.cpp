#include <fmt/format.h>

#include <cmath>

#include "properties/rewrites/patterns.h"

namespace tensorcheck::rewrites {
namespace {

Value constant(FunctionWriter& writer, const Tensor& tensor) {
  const Value context =
      writer.line("\"phi_dt.create_context.cpu\"() : () -> !phi.context<CPU>", {});
  std::vector<std::string> values;
  for (const double value : tensor.values()) values.push_back(fmt::format("{:.8e} : f32", value));
  return writer.line(
      fmt::format("\"phi_dt.create_host_inited_dense_tensor.f32\"({}) {{dims = [{}], layout = "
                  "#infrt.layout<NCHW>, lod = [0], values = [{}]}} : (!phi.context<CPU>) -> {}",
                  context.name, fmt::join(tensor.shape(), ", "), fmt::join(values, ", "),
                  Value{"", tensor.shape()}.type()),
      tensor.shape());
}

Value drawn(FunctionWriter& writer, const Shape& shape) {
  return constant(writer, writer.numbers(shape));
}

/// Its result has `size` rows and columns.
Value conv(FunctionWriter& writer, bool channels_last, Int outputs, Int size, bool constant_input) {
  const Int groups = outputs % 2 == 0 ? writer.between(1, 2) : 1;
  const Int depth = writer.between(1, 3);
  const Int kernel = writer.between(1, 3);
  const Int stride = writer.between(1, 2);
  const Int pad = writer.between(0, (kernel - 1) / 2);
  const Int batch = writer.between(1, 2);
  const auto laid_out = [&](Int channels, Int side) {
    return channels_last ? Shape{batch, side, side, channels} : Shape{batch, channels, side, side};
  };
  const Shape input = laid_out(groups * depth, (size - 1) * stride + kernel - 2 * pad);
  const Value x = constant_input ? drawn(writer, input) : writer.argument(input);
  const Shape filter{outputs, depth, kernel, kernel};
  const Value w = writer.misses("constant") ? writer.argument(filter) : drawn(writer, filter);
  return writer.op("pd.conv2d", {x, w},
                   fmt::format("data_format = \"{0}\", groups = {1} : si32, paddings = [{2} : i32, "
                               "{2} : i32], strides = [{3} : i32, {3} : i32]",
                               channels_last ? "NHWC" : "NCHW", groups, pad, stride),
                   laid_out(outputs, size));
}

Value batch_norm(FunctionWriter& writer, const Value& x, bool channels_last) {
  const Shape channels{channels_last ? x.shape.back() : x.shape[1]};
  Tensor variance = writer.numbers(channels, /*nonzero=*/true);
  for (Int i = 0; i < variance.size(); ++i) variance.set(i, std::abs(variance.at(i)));
  const std::vector<Value> operands{x, drawn(writer, channels), drawn(writer, channels),
                                    drawn(writer, channels), constant(writer, variance)};
  return writer.op("pd.batch_norm", operands,
                   fmt::format("data_layout = \"{}\", epsilon = {} : f32",
                               channels_last ? "NHWC" : "NCHW", writer.one_of({"1.0e-5", "0.25"})),
                   x.shape);
}

void conv_and_batch_norm(FunctionWriter& writer) {
  const bool channels_last = writer.percent(40);
  const bool other_layout = writer.misses("layout");
  const Int outputs = writer.between(other_layout ? 2 : 1, 4);
  const Value y =
      conv(writer, channels_last, outputs, other_layout ? outputs : writer.between(1, 4), false);
  writer.result(batch_norm(writer, y, channels_last != other_layout));
  if (writer.misses("one use")) writer.result(y);
}

/// With a transpose or another axis all sizes are one number, so that only the values tell.
void matmul_and_add(FunctionWriter& writer) {
  const bool transposes = writer.misses("transpose");
  const bool other_axis = writer.misses("axis");
  const Int common = writer.between(2, 3);
  const auto size = [&] { return transposes || other_axis ? common : writer.between(1, 5); };
  Shape input(writer.between(2, 4));
  for (Int& each : input) each = size();
  Shape output = input;
  output.back() = size();
  const Value x = writer.argument(input);
  const Shape matrix{input.back(), output.back()};
  const Value w = writer.percent(30) ? writer.argument(matrix) : drawn(writer, matrix);
  const Value y =
      writer.op("pd.matmul_v2", {x, w},
                transposes ? writer.one_of({"trans_x = true", "trans_y = true"}) : "", output);
  const Value bias = drawn(writer, writer.misses("vector") ? Shape{1} : Shape{output.back()});
  const Int axis =
      other_axis ? writer.between(0, rank(output) - 2) : writer.one_of<Int>({-1, rank(output) - 1});
  writer.result(
      writer.op("pd.elementwise_add", {y, bias}, fmt::format("axis = {} : si32", axis), output));
  if (writer.misses("one use")) writer.result(y);
}

void paddle_on_constants(FunctionWriter& writer) {
  const bool channels_last = writer.percent(30);
  const Int outputs = writer.between(1, 4);
  Value x = conv(writer, channels_last, outputs, writer.between(1, 3), true);
  for (Int steps = writer.between(0, 3); steps > 0; --steps) {
    const Int kind = writer.between(0, 2);
    if (kind == 0) {
      x = writer.op(writer.one_of({"pd.relu", "pd.relu6", "pd.abs", "pd.sigmoid", "pd.tanh"}), {x},
                    "", x.shape);
    } else if (kind == 1) {
      const Int axis = writer.between(0, 3);
      const Value other = constant(writer, writer.numbers({x.shape[axis]}, /*nonzero=*/true));
      x = writer.op(writer.one_of({"pd.elementwise_add", "pd.elementwise_sub", "pd.elementwise_mul",
                                   "pd.elementwise_div"}),
                    {x, other}, fmt::format("axis = {} : si32", axis), x.shape);
    } else {
      x = batch_norm(writer, x, channels_last);
    }
  }
  writer.result(x);
}

}  // namespace

std::vector<Pattern> paddle_patterns() {
  return {{PassKind::fold_constants, paddle_on_constants, /*assumes_finite=*/false},
          {PassKind::pd_op_fuse, conv_and_batch_norm},
          {PassKind::pd_op_fuse, matmul_and_add}};
}

}  // namespace tensorcheck::rewrites
