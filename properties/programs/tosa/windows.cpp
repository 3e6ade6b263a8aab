// Convolutions, pools and the other operators whose results each depend on many elements.

#include <algorithm>
#include <array>
#include <bit>

#include "properties/engine/draw.h"
#include "properties/programs/tosa/operators.h"

namespace tensorcheck::programs::tosa {
namespace {

using draw::between;
using draw::percent;

/// What the products of two elements of `type` are summed into.
DType product_type(DType type) {
  return is_float(type) ? type : type == DType::s8 ? DType::s32 : DType::s48;
}

DType weight_type(DType input) { return is_float(input) ? input : DType::s8; }

void draw_zero_points(Builder& builder, Step& step, DType other) {
  const DType type = builder.type(step.operands[0]).dtype;
  const std::optional<Step> pad = builder.producer(step.operands[0], "pad");
  Int zero_point = draw_zero_point(type);
  if (pad && type == DType::s8) {
    // A pad with 0 looks like the operator's own padding, and is not unless the zero point is 0.
    const auto value = static_cast<Int>(pad->values[0]);
    zero_point = percent(value == 0 ? 35 : 65) ? value : between(-128, 127);
  }
  step.parameters[key::input_zp] = {zero_point};
  step.parameters[key::other_zp] = {draw_zero_point(other)};
  if (type == DType::f16) step.parameters[key::widen] = {between(0, 1)};
}

void spell_accumulator(Statement& s, DType integer) {
  const bool half = s.input.dtype == DType::f16 && s.step.number(key::widen) == 0;
  s.attribute("acc_type", element_name({!is_float(s.input.dtype) ? integer
                                        : half                   ? DType::f16
                                                                 : DType::f32}));
}

/// Draws the pads, strides and dilations, and gives the kernel. The strides leave no remainder.
List draw_window(Builder& builder, Step& step, bool pool) {
  const Shape input = builder.type(step.operands[0]).shape;
  const bool padded = builder.producer(step.operands[0], "pad").has_value();
  const bool pointwise = !padded && percent(25);
  List kernel;
  for (Int d = 1; d + 1 < rank(input); ++d) {
    Int size = pointwise ? 1 : between(padded && pool ? 2 : 1, 3);
    const auto draw_pad = [&] {
      return percent(padded || pointwise ? 85 : 55) ? 0 : between(0, pool ? size - 1 : 2);
    };
    const std::array pads{draw_pad(), draw_pad()};
    const Int extent = input[d] + pads[0] + pads[1];
    size = std::min(size, extent);
    const Int dilation = !pool && 2 * size - 1 <= extent && percent(25) ? 2 : 1;
    const Int stride = draw::weighted<Int>({{5, 1}, {4, 2}, {1, 3}});
    const bool divides = (extent - (size - 1) * dilation - 1) % stride == 0;
    kernel.push_back(size);
    for (const Int pad : pads) step.parameters[key::pad].push_back(pad);
    step.parameters[key::stride].push_back(divides ? stride : 1);
    if (!pool) step.parameters[key::dilation].push_back(dilation);
  }
  return kernel;
}

Shape windowed(const Step& step, Shape shape, const List& kernel) {
  const List& pad = step.parameters.at(key::pad);
  const auto dilations = step.parameters.find(key::dilation);
  for (Int d = 0; d < std::ssize(kernel); ++d) {
    const Int dilation = dilations == step.parameters.end() ? 1 : dilations->second[d];
    const Int stride = step.parameters.at(key::stride)[d];
    const Int span = shape[d + 1] + pad[2 * d] + pad[2 * d + 1] - (kernel[d] - 1) * dilation - 1;
    require(span >= 0 && span % stride == 0, "the windows do not fit");
    shape[d + 1] = span / stride + 1;
  }
  return shape;
}

void draw_pool(Builder& builder, Step& step) {
  step.parameters[key::kernel] = draw_window(builder, step, true);
  if (step.op->name == "max_pool2d") return draw_nan_mode(builder, step);
  draw_zero_points(builder, step, builder.type(step.operands[0]).dtype);
}

Type infer_pool(Step& step, const Operands& operands) {
  const List& kernel = step.parameters[key::kernel];
  for (Int i = 0; i < 4; ++i) {
    require(step.parameters[key::pad][i] < kernel[i / 2], "a pad is as large as the kernel");
  }
  for (const Key& key : {key::input_zp, key::other_zp})
    fit_zero_point(step, key, operands[0].dtype);
  return {operands[0].dtype, windowed(step, operands[0].shape, kernel)};
}

void spell_pool(Statement& s) {
  for (const Key& key : {key::kernel, key::stride, key::pad}) s.array(key);
  if (s.name == "max_pool2d") return spell_nan_mode(s);
  spell_accumulator(s, DType::s32);
  spell_zero_points(s, s.input.dtype, s.input.dtype, "unary", "input_zp", "output_zp");
}

void add_weights(Builder& builder, Step& step, const Shape& weights, Int channels) {
  const DType type = builder.type(step.operands[0]).dtype;
  const bool shared_bias = builder.palette().release >= 21 && percent(25);
  step.operands.push_back(builder.leaf({weight_type(type), weights}, {1}));
  step.operands.push_back(builder.leaf({product_type(type), {shared_bias ? 1 : channels}}, {0}));
  draw_zero_points(builder, step, weight_type(type));
}

/// Checks the weights and the bias. Axis `inner` of the weights meets the input's channels.
void require_weights(Step& step, const Operands& operands, Int inner) {
  const Type& input = operands[0];
  require(operands[1].dtype == weight_type(input.dtype) &&
              rank(operands[1].shape) == rank(input.shape) &&
              operands[1].shape[inner] == input.shape.back(),
          "the weights do not fit");
  fit_zero_point(step, key::input_zp, input.dtype);
  fit_zero_point(step, key::other_zp, operands[1].dtype);
}

Type with_channels(Shape shape, Int channels, const Operands& operands) {
  const DType type = product_type(operands[0].dtype);
  require(operands[2] == Type{type, {channels}} ||
              (operands.release >= 21 && operands[2] == Type{type, {1}}),
          "the bias does not fit");
  shape.back() = channels;
  return {type, shape};
}

void draw_convolution(Builder& builder, Step& step) {
  const Int inputs = builder.type(step.operands[0]).shape.back();
  const Int outputs = between(1, 3);
  const List kernel = draw_window(builder, step, false);
  add_weights(builder, step, joined(joined({outputs}, kernel), {inputs}), outputs);
}

/// Without spatial axes, this is also the rule of fully_connected.
Type infer_convolution(Step& step, const Operands& operands) {
  const Int last = rank(operands[0].shape) - 1;
  require_weights(step, operands, last);
  const Shape& weights = operands[1].shape;
  const Shape& input = operands[0].shape;
  return with_channels(last == 1 ? input : windowed(step, input, dims(weights, 1, last)),
                       weights[0], operands);
}

void draw_depthwise(Builder& builder, Step& step) {
  const Int inputs = builder.type(step.operands[0]).shape.back();
  const Int multiplier = between(1, 2);
  const List kernel = draw_window(builder, step, false);
  add_weights(builder, step, joined(kernel, {inputs, multiplier}), inputs * multiplier);
}

Type infer_depthwise(Step& step, const Operands& operands) {
  require_weights(step, operands, 2);
  const Shape& weights = operands[1].shape;
  return with_channels(windowed(step, operands[0].shape, dims(weights, 0, 2)),
                       weights[2] * weights[3], operands);
}

void draw_transposed(Builder& builder, Step& step) {
  Shape weights{between(1, 2)};
  const bool plain = percent(35);
  for (Int d = 0; d < 2; ++d) {
    const Int kernel = weights.emplace_back(between(1, 3));
    step.parameters[key::stride].push_back(plain ? 1 : between(1, 3));
    for (Int end = 0; end < 2; ++end)
      step.parameters[key::pad].push_back(percent(55) ? 0 : between(1 - kernel, 2));
  }
  weights.push_back(builder.type(step.operands[0]).shape.back());
  add_weights(builder, step, weights, weights[0]);
}

Type infer_transposed(Step& step, const Operands& operands) {
  require_weights(step, operands, 3);
  Shape shape = operands[0].shape;
  const List& pad = step.parameters[key::pad];
  for (Int d = 0; d < 2; ++d) {
    const Int kernel = operands[1].shape[d + 1];
    require(std::min(pad[2 * d], pad[2 * d + 1]) > -kernel, "out_pad crops a whole kernel");
    shape[d + 1] =
        (shape[d + 1] - 1) * step.parameters[key::stride][d] + pad[2 * d] + pad[2 * d + 1] + kernel;
  }
  return with_channels(shape, operands[1].shape[0], operands);
}

void spell_convolution(Statement& s) {
  if (s.name == "transpose_conv2d") {
    s.array("out_pad", s.step.parameters.at(key::pad));
    s.array(key::stride);
    Shape declared = s.step.type.shape;
    for (Int d = 0; d < 4; ++d) declared[d] = has_bit(s.step.dynamic, d) ? open_size : declared[d];
    if (s.release() < 21) s.array("out_shape", declared);
  } else if (s.name != "fully_connected") {
    for (const Key& key : {key::pad, key::stride, key::dilation}) s.array(key);
  }
  if (s.release() >= 20 && s.name != "fully_connected") spell_accumulator(s, s.step.type.dtype);
  spell_zero_points(s, s.input.dtype, weight_type(s.input.dtype), "conv", "input_zp", "weight_zp");
}

void draw_matmul(Builder& builder, Step& step) {
  const Type a = builder.type(step.operands[0]);
  step.operands.push_back(
      builder.operand({a.dtype, {a.shape[0], a.shape[2], draw_size()}}, {0, 1}));
  draw_zero_points(builder, step, a.dtype);
}

Type infer_matmul(Step& step, const Operands& operands) {
  const DType type = operands[0].dtype;
  const Shape& a = operands[0].shape;
  const Shape& b = operands[1].shape;
  require(operands[1].dtype == type && rank(b) == 3 && a[0] == b[0] && a[2] == b[1],
          "the factors do not fit");
  for (const Key& key : {key::input_zp, key::other_zp}) fit_zero_point(step, key, type);
  const bool widens = type == DType::bf16 || (type == DType::f16 && step.number(key::widen) != 0);
  return {widens ? DType::f32 : product_type(type), {a[0], a[1], b[2]}};
}

void spell_matmul(Statement& s) {
  spell_zero_points(s, s.input.dtype, s.input.dtype, "matmul", "a_zp", "b_zp");
}

void draw_fourier(Builder& builder, Step& step) {
  if (step.op->name == "rfft2d") return;
  step.operands.push_back(builder.operand(builder.type(step.operands[0]), {0}));
  step.parameters[key::inverse] = {between(0, 1)};
}

Type infer_fourier(Step& step, const Operands& operands) {
  Type type = operands[0];
  require(operands.types.back() == type, "the parts differ");
  require(std::has_single_bit(static_cast<std::uint64_t>(type.shape[1] * type.shape[2])),
          "the sizes must be powers of two");
  if (step.op->name == "rfft2d") type.shape[2] = type.shape[2] / 2 + 1;
  step.further = {type};
  return type;
}

void spell_fourier(Statement& s) {
  if (s.name == "fft2d") s.flag("inverse", s.step.number(key::inverse) != 0);
}

/// Half of them align the centres of the pixels, as the converters of most models do.
void draw_resize(Builder& /*builder*/, Step& step) {
  const bool centred = percent(50);
  const bool unit = !centred && percent(45);
  const bool shifted = percent(unit ? 25 : 70);
  for (Int d = 0; d < 2; ++d) {
    const Int up = between(centred ? 2 : 1, 4);
    const Int down = unit ? up : between(1, centred ? 2 : 4);
    const Int halves = centred ? 2 : 1;
    step.parameters[key::scale].push_back(halves * up);
    step.parameters[key::scale].push_back(halves * down);
    step.parameters[key::offset].push_back(centred ? down - up : shifted ? between(-up, up) : 0);
    step.parameters[key::border].push_back(centred ? up - down : shifted ? between(-1, up - 1) : 0);
  }
  step.parameters[key::bilinear] = {percent(65) ? 1 : 0};
}

/// The border gives up what the scale does not divide.
Type infer_resize(Step& step, const Operands& operands) {
  Type type = operands[0];
  for (Int d = 0; d < 2; ++d) {
    const Int numerator = step.parameters[key::scale][2 * d];
    const Int denominator = step.parameters[key::scale][2 * d + 1];
    const Int offset = step.parameters[key::offset][d];
    Int& border = step.parameters[key::border][d];
    const Int span = (type.shape[d + 1] - 1) * numerator - offset + border;
    require(span >= 0 && offset >= -numerator && border < numerator, "the window is out of range");
    border -= span % denominator;
    type.shape[d + 1] = span / denominator + 1;
  }
  if (step.number(key::bilinear) != 0) type.dtype = product_type(type.dtype);
  return type;
}

void spell_resize(Statement& s) {
  for (const Key& key : {key::scale, key::offset, key::border}) spell_list(s, key, 21);
  spell_word(s, "mode", s.step.number(key::bilinear) != 0 ? "BILINEAR" : "NEAREST_NEIGHBOR");
}

constexpr Types narrow = narrow_integers | floats;
constexpr Types float32{DType::f32};

constexpr auto windows_table = std::to_array<OperatorInfo>({
    {"avg_pool2d", 2, narrow, {}, 4, 4, draw_pool, infer_pool, spell_pool, true},
    {"conv2d", 2, narrow, {}, 4, 4, draw_convolution, infer_convolution, spell_convolution, true},
    {"conv3d", 1, narrow, {}, 5, 5, draw_convolution, infer_convolution, spell_convolution, true},
    {"depthwise_conv2d",
     3,
     narrow,
     {},
     4,
     4,
     draw_depthwise,
     infer_depthwise,
     spell_convolution,
     true},
    {"fft2d", 1, float32, {}, 3, 3, draw_fourier, infer_fourier, spell_fourier, true},
    {"fully_connected",
     1,
     narrow,
     {},
     2,
     2,
     draw_convolution,
     infer_convolution,
     spell_convolution,
     true,
     false,
     false,
     20},
    {"matmul", 2, narrow, {}, 3, 3, draw_matmul, infer_matmul, spell_matmul, true},
    {"max_pool2d", 3, narrow, int32 | Types{DType::u8}, 4, 4, draw_pool, infer_pool, spell_pool},
    {"resize", 6, narrow, {}, 4, 4, draw_resize, infer_resize, spell_resize},
    {"rfft2d", 1, float32, {}, 3, 3, draw_fourier, infer_fourier, spell_fourier, true},
    {"transpose_conv2d",
     3,
     narrow,
     {},
     4,
     4,
     draw_transposed,
     infer_transposed,
     spell_convolution,
     true},
});

}  // namespace

std::span<const OperatorInfo> window_operators() { return windows_table; }

}  // namespace tensorcheck::programs::tosa
