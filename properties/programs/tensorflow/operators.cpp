#include "properties/programs/tensorflow/operators.h"

#include <algorithm>

#include "properties/engine/draw.h"

namespace tensorcheck::programs::tensorflow {

using draw::between;

void DrawnWindow::add_axis(Int taps, Int stride, Int dilation) {
  const Int padding = step.number(key::padding);
  Int reach = padding == same_padding ? 1 : (taps - 1) * dilation + 1;
  for (Int end = 0; end < 2 && padding == explicit_padding; ++end)
    reach -= step.parameters[key::pad].emplace_back(between(0, taps));
  step.parameters[key::stride].push_back(stride);
  step.parameters[key::dilation].push_back(dilation);
  kernel.push_back(taps);
  image.push_back(std::max<Int>(reach, 1) + between(0, 2 * stride + 1));
}

Shape DrawnWindow::draw_input(Int channels) const {
  return in_format(step, {between(1, 2), image[0], image[1], channels});
}

DrawnWindow draw_window(Int padding, bool pools) {
  DrawnWindow window(padding);
  for (Int d = 0; d < 2; ++d) {
    const Int taps = between(1, 3);
    const Int stride = between(1, 3);
    window.add_axis(taps, stride, !pools && draw::percent(25) ? 2 : 1);
  }
  if (pools) window.step.parameters[key::kernel] = window.kernel;
  return window;
}

List in_format(const Step& step, List list, Int each) {
  if (step.number(key::format) != 0)
    std::rotate(list.begin() + each, list.end() - each, list.end());
  return list;
}

Shape as_nhwc(const Step& step, Shape shape) {
  if (step.number(key::format) != 0) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

Shape windowed(Step& step, const Shape& input, const List& kernel, Int channels) {
  const Int padding = step.number(key::padding);
  if (padding != explicit_padding) step.parameters.erase(key::pad);
  Shape shape = as_nhwc(step, input);
  for (Int d = 0; d < 2; ++d) {
    Int reach =
        padding == same_padding ? 1 : (kernel[d] - 1) * step.parameters[key::dilation][d] + 1;
    if (padding == explicit_padding)
      reach -= step.parameters[key::pad][2 * d] + step.parameters[key::pad][2 * d + 1];
    require(shape[d + 1] >= reach, "no window fits");
    shape[d + 1] = (shape[d + 1] - reach) / step.parameters[key::stride][d] + 1;
  }
  shape[3] = channels;
  return in_format(step, shape);
}

Type infer_broadcast(Step& /*step*/, const Operands& operands) {
  require(operands[0].dtype == operands[1].dtype, "the element types differ");
  return operands[0].with_shape(broadcast_shape(operands[0].shape, operands[1].shape));
}

Type infer_pool(Step& step, const Operands& operands) {
  const Shape& input = operands[0].shape;
  return operands[0].with_shape(
      windowed(step, input, step.parameters[key::kernel], as_nhwc(step, input)[3]));
}

Shape draw_per_channel(Builder& builder, Int value) {
  const Shape shape = builder.type(value).shape;
  if (builder.misses()) return masked(shape, between(1, 15));
  if (builder.misses()) return {1, 1, 1, 1, shape.back()};
  Shape row(between(0, rank(shape)), 1);
  if (!row.empty() && draw::percent(75)) row.back() = shape.back();
  return row;
}

void note_per_channel(Description& d) {
  const Int side = d.operand(1).is_constant() ? 1 : 0;
  if (!d.operand(side).is_constant()) return;
  const Shape& shape = d.operand(side).type.shape;
  d.misses_if(!shape.empty() && element_count(shape) > shape.back(), "per-channel");
  d.misses_if(rank(shape) > rank(d.operand(1 - side).type.shape), "rank");
}

}  // namespace tensorcheck::programs::tensorflow
