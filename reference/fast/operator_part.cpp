#include "reference/fast/operator_part.h"

#include <algorithm>
#include <utility>

namespace tensorcheck::fast {
namespace {

/// A tensor, and the box of it that takes part.
struct Cutout {
  Shape whole;
  Box box;
};

Int last(const Box& box, Int d) { return box.start[d] + box.size[d] - 1; }

/// Cuts dimension `d` of a whole `box` down to `from` to `to`, or else to the nearest element.
void keep(Box& box, Int d, Int from, Int to) {
  const Int size = box.size[d];
  if (size == 0) return;
  box.start[d] = std::clamp<Int>(from, 0, size - 1);
  box.size[d] = std::clamp(to, box.start[d], size - 1) - box.start[d] + 1;
}

/// When `gives_input`, the box of x is the one that is wanted, and that of y is narrowed.
void cut_conv(Conv& conv, Cutout& x, const Cutout& w, Cutout& y, bool gives_input) {
  const Shape& kernel = w.whole;
  if (conv.groups > 1 && w.box.size[0] != kernel[0])
    conv.groups = conv.groups * w.box.size[0] / kernel[0];
  Box& windows = conv.transposed ? x.box : y.box;
  Box& cells = conv.transposed ? y.box : x.box;
  for (Int d = 2; d < rank(kernel); ++d) {
    WindowAxis& axis = conv.window[d - 2];
    axis.pad_before -= w.box.start[d] * axis.dilation;
    axis.pad_after -= (kernel[d] - 1 - last(w.box, d)) * axis.dilation;
    if (x.box.size[d] == x.whole[d] && y.box.size[d] == y.whole[d]) continue;
    if (conv.transposed == gives_input) {
      keep(cells, d, axis.position(windows.start[d], 0),
           axis.position(last(windows, d), kernel[d] - 1));
    } else {
      keep(windows, d, (cells.start[d] - axis.position(0, kernel[d] - 1)) / axis.stride,
           (last(cells, d) - axis.position(0, 0)) / axis.stride);
    }
    axis.pad_after = axis.position(last(windows, d), kernel[d] - 1) - last(cells, d);
    axis.pad_before = cells.start[d] - axis.position(windows.start[d], 0);
  }
}

void cut_coefficients(Coefficients& coefficients, const Cutout& result) {
  if (coefficients.empty() || coefficients.mask == 0) return;
  const Shape shape = masked(result.whole, coefficients.mask);
  std::vector<double> values;
  for (const Int i :
       projected(result.box, result.whole, shape, trailing(shape, rank(shape))).offsets_in(shape))
    values.push_back(coefficients.at(shape, i));
  if (!values.empty()) coefficients = {std::move(values), coefficients.mask};
}

void cut_parameters(Conv& conv, std::vector<Cutout>& operands, Cutout& result) {
  cut_conv(conv, operands[0], operands[1], result, false);
}

void cut_parameters(LayerGradient& op, std::vector<Cutout>& operands, Cutout& result) {
  op.shape = result.box.size;
  if (auto* const conv = std::get_if<Conv>(&op.layer)) {
    cut_conv(*conv, op.of_weights ? operands[1] : result, op.of_weights ? result : operands[1],
             operands[0], !op.of_weights);
  }
}

void cut_parameters(Normalization& norm, std::vector<Cutout>& /*operands*/, Cutout& result) {
  if (result.box.size[1] == result.whole[1]) return;
  norm.groups =
      norm.kind == NormKind::group ? norm.groups * result.box.size[1] / result.whole[1] : 1;
}

void cut_parameters(Gradient& op, std::vector<Cutout>& operands, Cutout& result) {
  op.shape = result.box.size;
  if (auto* const norm = std::get_if<Normalization>(&op.of)) {
    Cutout dy = operands[0];
    cut_parameters(*norm, operands, dy);
  }
}

void cut_parameters(HasCoefficients auto& op, std::vector<Cutout>& /*operands*/, Cutout& result) {
  cut_coefficients(op.scale, result);
  cut_coefficients(op.zero_point, result);
}

/// The least box of `to` that holds `box` of `from`, where the shapes have the same elements.
Box covering(const Box& box, const Shape& from, const Shape& to) {
  Box cover = Box::whole(to);
  for (Int i = 0, j = 0; i < rank(from) && j < rank(to);) {
    // The shortest runs of dimensions that span as many elements in both.
    const Int first_of_to = j;
    Int low = 0;
    Int high = 0;
    Int in_from = 1;
    Int in_to = to[j++];
    for (; in_from != in_to || (in_from == 1 && i < rank(from) && from[i] == 1);) {
      if (in_from > in_to) {
        in_to *= to[j++];
        continue;
      }
      low = low * from[i] + box.start[i];
      high = high * from[i] + last(box, i);
      in_from *= from[i++];
    }
    for (Int d = first_of_to; d < j; ++d) {
      in_to /= to[d];
      cover.start[d] = low / in_to;
      cover.size[d] = high / in_to - low / in_to + 1;
      if (cover.size[d] > 1) break;
      low %= in_to;
      high %= in_to;
    }
  }
  return cover;
}

// Movements whose boxes are no projections of their result's.

NodePart moving_part(const Reshape&, const Shape& x, const Shape& y, Box wanted) {
  while (true) {
    Box operand = covering(wanted, y, x);
    if (Box result = covering(operand, x, y); result != wanted) {
      wanted = std::move(result);
      continue;
    }
    return {Reshape{wanted.size}, wanted, {std::move(operand)}};
  }
}

NodePart moving_part(const Slice& op, const Shape&, const Shape&, const Box& wanted) {
  Box operand = wanted;
  std::ranges::transform(wanted.start, op.start, operand.start.begin(), std::plus());
  return {Reshape{wanted.size}, wanted, {std::move(operand)}};
}

NodePart moving_part(const Reverse& op, const Shape& x, const Shape&, const Box& wanted) {
  Box operand = wanted;
  operand.start[op.axis] = x[op.axis] - 1 - last(wanted, op.axis);
  return {op, wanted, {std::move(operand)}};
}

NodePart moving_part(tensorcheck::Tile op, const Shape& x, const Shape&, const Box& wanted) {
  Box result = in_grains(wanted, x);
  Box operand = Box::whole(x);
  for (Int d = 0; d < rank(x); ++d) {
    op.multiples[d] = result.size[d] / x[d];
    if (op.multiples[d] > 1) continue;
    operand.start[d] = (result.start[d] = wanted.start[d]) % x[d];
    operand.size[d] = result.size[d] = wanted.size[d];
  }
  return {std::move(op), std::move(result), {std::move(operand)}};
}

/// The boxes of a convolution's operands are narrowed to what its windows reach.
template <class Op>
NodePart projected_part(Op op, const Independence& apart, const std::vector<Shape>& shapes,
                        const Cutout& wanted) {
  NodePart part{.result = wanted.box};
  std::vector<Cutout> operands;
  operands.reserve(shapes.size());
  for (const Shape& shape : shapes)
    operands.push_back(
        {shape, projected(wanted.box, wanted.whole, shape, apart.operands[operands.size()])});
  if constexpr (requires(Cutout result) { cut_parameters(op, operands, result); }) {
    Cutout result = wanted;
    cut_parameters(op, operands, result);
  }
  part.op = std::move(op);
  for (Cutout& operand : operands) part.operands.push_back(std::move(operand.box));
  return part;
}

}  // namespace

Independence independence_at(const Graph& graph, const Node& node) {
  return independence_of(*node.op(), graph.shapes_of(node.operands),
                         graph.types[node.results[0]].shape);
}

NodePart part_of(const Graph& graph, const Node& node, const Box& wanted) {
  const std::vector<Shape> shapes = graph.shapes_of(node.operands);
  const Shape& whole = graph.types[node.results[0]].shape;
  return visit_operator(
      [&](const auto& op) {
        if constexpr (requires { moving_part(op, whole, whole, wanted); }) {
          if (element_count(whole) > 0) return moving_part(op, shapes[0], whole, wanted);
        }
        const Independence apart = independence_of(*node.op(), shapes, whole);
        return projected_part(op, apart, shapes, {whole, in_grains(wanted, apart.grain)});
      },
      *node.op());
}

}  // namespace tensorcheck::fast
