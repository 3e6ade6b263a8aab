#include "properties/programs/paddle/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "properties/engine/draw.h"
#include "properties/programs/patterns.h"

namespace tensorcheck::programs::paddle {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

namespace key {
constexpr Key layout{"layout", Key::Kind::choice, 0, 0, "NCHW NHWC"};
constexpr Key pad{"pad"};
constexpr Key stride{.name = "stride", .neutral = 1};
constexpr Key large_epsilon{"large_epsilon"};
constexpr Key transposed{"transposed", Key::Kind::flags, 0, 0, "trans_x trans_y"};
constexpr Key axis{.name = "axis", .neutral = -1};
}  // namespace key

Symbol write_constant(Printer& printer, const Type& type, const Numbers& values) {
  const Symbol context =
      printer.define("\"phi_dt.create_context.cpu\"() : () -> !phi.context<CPU>", "");
  std::vector<std::string> texts(element_count(type.shape));
  for (std::size_t i = 0; i < texts.size(); ++i)
    texts[i] = element_text(values[i % values.size()], type) + " : f32";
  return printer.define(
      fmt::format("\"phi_dt.create_host_inited_dense_tensor.f32\"({}) {{dims = [{}], layout = "
                  "#infrt.layout<NCHW>, lod = [0], values = [{}]}} : (!phi.context<CPU>) -> {}",
                  context.name, list_text(type.shape), fmt::join(texts, ", "), type_text(type)),
      type_text(type));
}

Int channel_axis(const Step& step) { return step.number(key::layout) == 0 ? 1 : 3; }

Type infer_convolution(Step& step, const Operands& operands) {
  Shape shape = operands[0].shape;
  const Shape& filter = operands[1].shape;
  Int& channels = shape[channel_axis(step)];
  require(rank(filter) == 4 && channels % filter[1] == 0 && filter[0] % (channels / filter[1]) == 0,
          "the filter does not fit");
  channels = filter[0];
  for (Int d = 2; d < 4; ++d) {
    Int& size = shape[d - step.number(key::layout)];
    const Int span = size + 2 * step.number(key::pad) - filter[d];
    require(span >= 0, "no window fits");
    size = span / step.number(key::stride) + 1;
  }
  return operands[0].with_shape(shape);
}

void spell_convolution(Statement& s) {
  const Int depth = s.program.steps[s.step.operands[1]].type.shape[1];
  s.attribute("data_format", '"' + s.words(key::layout) + '"');
  s.attribute("groups", fmt::format("{} : si32", s.input.shape[channel_axis(s.step)] / depth));
  s.attribute("paddings", fmt::format("[{0} : i32, {0} : i32]", s.step.number(key::pad)));
  s.attribute("strides", fmt::format("[{0} : i32, {0} : i32]", s.step.number(key::stride)));
}

Type infer_batch_norm(Step& step, const Operands& operands) {
  for (Int k = 1; k < 5; ++k) {
    require(operands[k].shape == Shape{operands[0].shape[channel_axis(step)]},
            "the statistics do not fit");
  }
  return operands[0];
}

void spell_batch_norm(Statement& s) {
  s.attribute("data_layout", '"' + s.words(key::layout) + '"');
  s.attribute("epsilon", s.step.number(key::large_epsilon) != 0 ? "0.25 : f32" : "1.0e-5 : f32");
}

Type infer_matmul(Step& step, const Operands& operands) {
  Shape x = operands[0].shape;
  Shape y = operands[1].shape;
  require(rank(y) == 2, "the weights are a matrix");
  if (has_bit(step.number(key::transposed), 0)) std::swap(x.back(), x[rank(x) - 2]);
  if (has_bit(step.number(key::transposed), 1)) std::swap(y[0], y[1]);
  require(x.back() == y[0], "the factors do not fit");
  x.back() = y[1];
  return operands[0].with_shape(x);
}

void spell_matmul(Statement& s) {
  for (const std::string& word : key::transposed.words_for(s.step.number(key::transposed)))
    s.flag(word, true);
}

Int axis_of(const Step& step, const Shape& x) {
  return step.number(key::axis) < 0 ? rank(x) - 1 : step.number(key::axis);
}

/// The second operand is a vector along the axis.
Type infer_binary(Step& step, const Operands& operands) {
  const Shape& x = operands[0].shape;
  const Shape& y = operands[1].shape;
  require(axis_of(step, x) < rank(x) && (y == Shape{1} || y == Shape{x[axis_of(step, x)]}),
          "the vector does not fit");
  return operands[0];
}

void spell_binary(Statement& s) {
  s.attribute("axis", fmt::format("{} : si32", s.step.number(key::axis)));
}

constexpr auto table = std::to_array<OperatorInfo>({
    {"pd.abs", 1, float32, {}, 1, 4, nullptr, same_type},
    {"pd.batch_norm", 1, float32, {}, 4, 4, nullptr, infer_batch_norm, spell_batch_norm},
    {"pd.conv2d", 1, float32, {}, 4, 4, nullptr, infer_convolution, spell_convolution},
    {"pd.elementwise_add", 1, float32, {}, 1, 4, nullptr, infer_binary, spell_binary},
    {"pd.elementwise_div", 1, float32, {}, 1, 4, nullptr, infer_binary, spell_binary},
    {"pd.elementwise_mul", 1, float32, {}, 1, 4, nullptr, infer_binary, spell_binary},
    {"pd.elementwise_sub", 1, float32, {}, 1, 4, nullptr, infer_binary, spell_binary},
    {"pd.matmul_v2", 1, float32, {}, 2, 4, nullptr, infer_matmul, spell_matmul},
    {"pd.relu", 1, float32, {}, 1, 4, nullptr, same_type},
    {"pd.relu6", 1, float32, {}, 1, 4, nullptr, same_type},
    {"pd.sigmoid", 1, float32, {}, 1, 4, nullptr, same_type},
    {"pd.tanh", 1, float32, {}, 1, 4, nullptr, same_type},
});

/// Its result has `size` rows and columns.
Int conv(Builder& builder, Int layout, Int outputs, Int size, bool constant_input) {
  const Int groups = outputs % 2 == 0 ? between(1, 2) : 1;
  const Int depth = between(1, 3);
  const Int kernel = between(1, 3);
  const Int stride = between(1, 2);
  const Int pad = between(0, (kernel - 1) / 2);
  const Step step{
      .parameters = {{key::layout, {layout}}, {key::pad, {pad}}, {key::stride, {stride}}}};
  Shape input(4, (size - 1) * stride + kernel - 2 * pad);
  input[0] = between(1, 2);
  input[channel_axis(step)] = groups * depth;
  const Int x = constant_input ? plain_constant(builder, input) : plain_argument(builder, input);
  return builder.append("pd.conv2d",
                        {x, wanted_constant(builder, {outputs, depth, kernel, kernel})}, step);
}

Int batch_norm(Builder& builder, Int x, Int layout) {
  const Step step{.parameters = {{key::layout, {layout}}, {key::large_epsilon, {between(0, 1)}}}};
  const Shape channels{builder.type(x).shape[channel_axis(step)]};
  Numbers variance = plain_numbers(channels[0], /*nonzero=*/true);
  for (Number& value : variance) value = std::abs(value);
  return builder.append(
      "pd.batch_norm",
      {x, plain_constant(builder, channels), plain_constant(builder, channels),
       plain_constant(builder, channels), builder.constant({DType::f32, channels}, variance)},
      step);
}

Int conv_and_batch_norm(Builder& builder) {
  const Int layout = percent(40) ? 1 : 0;
  const bool other_layout = builder.misses();
  const Int outputs = between(other_layout ? 2 : 1, 4);
  const Int y = conv(builder, layout, outputs, other_layout ? outputs : between(1, 4), false);
  want_one_use(builder, y);
  return batch_norm(builder, y, other_layout ? 1 - layout : layout);
}

/// With a transpose or another axis all sizes are one number, so that only the values tell.
Int matmul_and_add(Builder& builder) {
  const bool transposes = builder.misses();
  const bool other_axis = builder.misses();
  const Int common = between(2, 3);
  const auto size = [&] { return transposes || other_axis ? common : between(1, 5); };
  Shape input(between(2, 4));
  std::ranges::generate(input, size);
  const Shape matrix{input.back(), size()};
  const Int x = plain_argument(builder, input);
  const Int w = percent(30) ? plain_argument(builder, matrix) : plain_constant(builder, matrix);
  const Int y =
      builder.append("pd.matmul_v2", {x, w},
                     {.parameters = {{key::transposed, {transposes ? between(1, 2) : 0}}}});
  const Int bias = plain_constant(builder, {builder.misses() ? 1 : matrix[1]});
  const Int axis = other_axis ? between(0, rank(input) - 2) : one_of<Int>({-1, rank(input) - 1});
  want_one_use(builder, y);
  return builder.append("pd.elementwise_add", {y, bias}, {.parameters = {{key::axis, {axis}}}});
}

void note_for_fusion(Description& d) {
  const std::string_view name = d.step.op->name;
  const Step& input = d.operand(0);
  d.misses_if(shares_an_operation(d), "one use");
  d.misses_if(name == "pd.conv2d" && !d.operand(1).is_constant(), "constant");
  d.misses_if(name == "pd.batch_norm" && input.op != nullptr &&
                  input.number(key::layout) != d.step.number(key::layout),
              "layout");
  d.misses_if(d.step.number(key::transposed) != 0, "transpose");
  if (name != "pd.elementwise_add") return;
  const Shape& x = input.type.shape;
  d.misses_if(axis_of(d.step, x) != rank(x) - 1, "axis");
  d.misses_if(d.operand(1).type.shape[0] != x[axis_of(d.step, x)], "vector");
}

Int on_constants(Builder& builder) {
  const Int layout = percent(30) ? 1 : 0;
  const Int outputs = between(1, 4);
  Int x = conv(builder, layout, outputs, between(1, 3), true);
  for (Int steps = between(0, 3); steps > 0; --steps) {
    if (const Int kind = between(0, 2); kind == 0) {
      x = builder.append(one_of({"pd.relu", "pd.relu6", "pd.abs", "pd.sigmoid", "pd.tanh"}), {x});
    } else if (kind == 1) {
      const Int axis = between(0, 3);
      const Int other = plain_constant(builder, {builder.type(x).shape[axis]}, /*nonzero=*/true);
      x = builder.append(one_of({"pd.elementwise_add", "pd.elementwise_sub", "pd.elementwise_mul",
                                 "pd.elementwise_div"}),
                         {x, other}, {.parameters = {{key::axis, {axis}}}});
    } else {
      x = batch_norm(builder, x, layout);
    }
  }
  return x;
}

}  // namespace

const DrawnDialect& dialect() {
  static const DrawnDialect record{
      .name = "pd",
      .title = "pd",
      .operators = operators_of({table}),
      .constant = write_constant,
      .plain_types = {},
      .patterns = {{PassKind::fold_constants, on_constants, note_arguments, false},
                   {PassKind::pd_op_fuse, conv_and_batch_norm, note_for_fusion},
                   {PassKind::pd_op_fuse, matmul_and_add, note_for_fusion}}};
  return record;
}

}  // namespace tensorcheck::programs::paddle
