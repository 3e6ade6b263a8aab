#include "reference/fast/contraction.h"

#include <utility>

#include "reference/fast/box.h"

namespace tensorcheck::fast {
namespace {

enum class Direction { forward, to_input, to_weights };

/// The three tensors of a product y = x * w, one of which is computed from the other two.
struct Layer {
  Direction direction;
  Int output;
  Shape x;
  Shape w;
  Shape y;
};

Shape plane(const Shape& shape) { return dims(shape, 2, rank(shape)); }

std::vector<Slide> slides_of(const Conv& conv, const Shape& taps, const Shape& cells, bool inverse,
                             bool over_positions) {
  const std::vector<Int> strides = row_major_strides(cells);
  std::vector<Slide> slides;
  slides.reserve(cells.size());
  for (Int d = 0; d < rank(cells); ++d)
    slides.push_back({conv.window[d], taps[d], cells[d], strides[d], inverse, over_positions});
  return slides;
}

Contraction as_contraction(const Conv& conv, const Layer& layer) {
  const auto& [direction, output, x, w, y] = layer;
  const Int x_size = element_count(plane(x));
  const Int w_size = element_count(plane(w));
  const Int y_size = element_count(plane(y));
  const Int inputs = w[1];
  const Int outputs = w[0] / conv.groups;
  if (direction == Direction::to_input) {
    return {.output = output,
            .dense = 1,
            .shape = x,
            .row = 1,
            .group_rows = inputs,
            .group = {outputs * inputs * w_size, outputs * y_size},
            .motions = {{0, y[1] * y_size}, {w_size, 0}},
            .slides = slides_of(conv, plane(w), plane(y), !conv.transposed, false),
            .channels = outputs,
            .channel = {inputs * w_size, y_size},
            .taps = w_size};
  }
  if (direction == Direction::to_weights) {
    return {.output = output,
            .dense = 0,
            .shape = w,
            .row = 0,
            .group_rows = outputs,
            .group = {outputs * y_size, inputs * x_size},
            .motions = {{y_size, 0}, {0, x_size}},
            .slides = slides_of(conv, plane(y), plane(x), conv.transposed, true),
            .channels = x[0],
            .channel = {y[1] * y_size, x[1] * x_size},
            .taps = y_size};
  }
  return {.output = output,
          .dense = 1,
          .shape = y,
          .row = 1,
          .group_rows = outputs,
          .group = {outputs * inputs * w_size, inputs * x_size},
          .motions = {{0, x[1] * x_size}, {inputs * w_size, 0}},
          .slides = slides_of(conv, plane(w), plane(x), conv.transposed, false),
          .channels = inputs,
          .channel = {w_size, x_size},
          .taps = w_size};
}

Contraction as_contraction(const InnerProduct& /*op*/, const Layer& layer) {
  const auto& [direction, output, x, w, y] = layer;
  const Int depth = element_count(dims(x, 1, rank(x)));
  if (direction == Direction::forward) {
    return {.output = output,
            .dense = 1,
            .shape = y,
            .row = 1,
            .group_rows = w[0],
            .motions = {{0, depth}, {depth, 0}},
            .channels = depth,
            .channel = {1, 1}};
  }
  const bool data = direction == Direction::to_input;
  Contraction contraction{.output = output,
                          .dense = 0,
                          .shape = data ? x : w,
                          .group_rows = data ? x[0] : w[0],
                          .channels = data ? w[0] : x[0],
                          .channel = {data ? 1 : w[0], depth}};
  for (const Int stride : row_major_strides(contraction.shape))
    contraction.motions.push_back({0, stride});
  contraction.motions[0] = {data ? w[0] : 1, 0};
  return contraction;
}

Contraction as_contraction(const MatMul& op, const Layer& layer) {
  const auto& [direction, output, x, w, y] = layer;
  const Int row = rank(y) - 2;
  const Int depth = x[rank(x) - (op.transpose_a ? 2 : 1)];
  Contraction contraction{.output = output,
                          .dense = 0,
                          .shape = y,
                          .row = row,
                          .group_rows = y[row],
                          .channels = depth,
                          .channel = {op.transpose_a ? y[row] : 1, op.transpose_b ? 1 : y.back()}};
  const std::vector<Int> a = broadcast_strides(x, y);
  const std::vector<Int> b = broadcast_strides(w, y);
  for (Int d = 0; d < row; ++d) contraction.motions.push_back({a[d], b[d]});
  contraction.motions.push_back({op.transpose_a ? 1 : depth, 0});
  contraction.motions.push_back({0, op.transpose_b ? depth : 1});
  return contraction;
}

Contraction bias_gradient(Int bias, const Shape& y) {
  const Int y_size = element_count(plane(y));
  return {.output = bias,
          .shape = {y[1]},
          .group_rows = y[1],
          .motions = {{y_size, 0}},
          .channels = y[0],
          .channel = {y[1] * y_size, 0},
          .taps = y_size};
}

}  // namespace

std::optional<Int> Slide::cell(Int output, Int tap) const {
  const Int position = over_positions ? tap : output;
  const Int kernel_tap = over_positions ? output : tap;
  Int found = axis.position(position, kernel_tap);
  if (inverse) {
    const Int reach = position - axis.position(0, kernel_tap);
    if (reach % axis.stride != 0) return std::nullopt;
    found = reach / axis.stride;
  }
  return found >= 0 && found < cells ? std::optional(found) : std::nullopt;
}

std::vector<Motion> Contraction::taps_at(const Index& index) const {
  const Int groups_before = index[row] / group_rows;
  Motion start{groups_before * group.dense, groups_before * group.gathered};
  for (Int d = 0; d < std::ssize(motions); ++d) {
    const Int steps = d == row ? index[d] % group_rows : index[d];
    start = {start.dense + steps * motions[d].dense, start.gathered + steps * motions[d].gathered};
  }
  std::vector<Motion> found(slides.empty() ? taps : 1, start);
  for (Int tap = 0; tap < std::ssize(found); ++tap) found[tap].dense += tap;
  Int inner_taps = taps;
  for (Int s = 0; s < std::ssize(slides); ++s) {
    const Slide& slide = slides[s];
    inner_taps /= slide.taps;
    for (const Motion& outer : std::exchange(found, {})) {
      for (Int tap = 0; tap < slide.taps; ++tap) {
        if (const std::optional<Int> cell = slide.cell(index[std::ssize(motions) + s], tap))
          found.push_back({outer.dense + tap * inner_taps, outer.gathered + *cell * slide.stride});
      }
    }
  }
  return found;
}

std::vector<Int> Contraction::batch_dimensions() const {
  std::vector<Int> dimensions;
  for (Int d = 0; d < std::ssize(motions); ++d) {
    if (d != row && motions[d].dense != 0) dimensions.push_back(d);
  }
  return dimensions;
}

std::vector<Int> Contraction::column_dimensions() const {
  std::vector<Int> dimensions;
  for (Int d = 0; d < rank(shape); ++d) {
    if (d != row && (d >= std::ssize(motions) || motions[d].dense == 0)) dimensions.push_back(d);
  }
  return dimensions;
}

std::optional<Contraction> contraction_of(const KernelGraph& graph, Int output) {
  const Node& node = *graph.chain_to(output).head;
  const Operator& op = *node.op();
  const auto is_buffer = [&](Int i) { return graph.source_of(node.operands[i]).has_value(); };
  const std::vector<Shape> shapes = graph.shapes_of(node.operands);
  if (is_buffer(0) && std::holds_alternative<BiasGradient>(op))
    return bias_gradient(output, shapes[0]);
  if (!is_product(op) || !is_buffer(0) || !is_buffer(1)) return std::nullopt;

  const Shape& shape = graph.arguments[output].type.shape;
  if (const auto* gradient = std::get_if<LayerGradient>(&op)) {
    const Layer layer = gradient->of_weights
                            ? Layer{Direction::to_weights, output, shapes[1], shape, shapes[0]}
                            : Layer{Direction::to_input, output, shape, shapes[1], shapes[0]};
    return std::visit([&](const auto& kind) { return as_contraction(kind, layer); },
                      gradient->layer);
  }
  const Layer layer{Direction::forward, output, shapes[0], shapes[1], shape};
  if (const auto* conv = kernel_if<Conv>(op)) return as_contraction(*conv, layer);
  if (const auto* matmul = kernel_if<MatMul>(op)) return as_contraction(*matmul, layer);
  return as_contraction(InnerProduct(), layer);
}

}  // namespace tensorcheck::fast
