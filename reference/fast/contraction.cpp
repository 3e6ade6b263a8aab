#include "reference/fast/contraction.h"

#include "reference/fast/box.h"

namespace tensorcheck::fast {
namespace {

constexpr Int source = 0;
constexpr Int weights = 1;
constexpr Int bias = 2;

Shape plane(const Shape& shape) { return dims(shape, 2, rank(shape)); }

Int result_of(const Problem& problem) { return std::ssize(problem.operands); }

std::vector<Slide> slides_of(const Conv& conv, const Shape& taps, const Shape& cells, bool inverse,
                             bool over_positions) {
  const std::vector<Int> strides = row_major_strides(cells);
  std::vector<Slide> slides;
  slides.reserve(cells.size());
  for (Int d = 0; d < rank(cells); ++d)
    slides.push_back({conv.window[d], taps[d], cells[d], strides[d], inverse, over_positions});
  return slides;
}

Contraction contraction_of(const Conv& conv, const Problem& problem) {
  const Shape& x = problem.operands[source].shape;
  const Shape& w = problem.operands[weights].shape;
  const Shape& y = problem.results[0].shape;
  const Int x_size = element_count(plane(x));
  const Int w_size = element_count(plane(w));
  const Int y_size = element_count(plane(y));
  const Int inputs = w[1];
  const Int outputs = w[0] / conv.groups;
  if (problem.pass == Pass::backward_data) {
    return {.output = source,
            .dense = weights,
            .gathered = result_of(problem),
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
  if (problem.pass == Pass::backward_weights) {
    return {.output = weights,
            .dense = result_of(problem),
            .gathered = source,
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
  return {.output = result_of(problem),
          .dense = weights,
          .gathered = source,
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

Contraction contraction_of(const InnerProduct&, const Problem& problem) {
  const Shape& x = problem.operands[source].shape;
  const Shape& w = problem.operands[weights].shape;
  const Int depth = element_count(dims(x, 1, rank(x)));
  if (!problem.is_backward()) {
    return {.output = result_of(problem),
            .dense = weights,
            .gathered = source,
            .shape = problem.results[0].shape,
            .row = 1,
            .group_rows = w[0],
            .motions = {{0, depth}, {depth, 0}},
            .channels = depth,
            .channel = {1, 1}};
  }
  const bool data = problem.pass == Pass::backward_data;
  Contraction contraction{.output = data ? source : weights,
                          .dense = result_of(problem),
                          .gathered = data ? weights : source,
                          .shape = data ? x : w,
                          .group_rows = data ? x[0] : w[0],
                          .channels = data ? w[0] : x[0],
                          .channel = {data ? 1 : w[0], depth}};
  for (const Int stride : row_major_strides(contraction.shape))
    contraction.motions.push_back({0, stride});
  contraction.motions[0] = {data ? w[0] : 1, 0};
  return contraction;
}

Contraction contraction_of(const MatMul& op, const Problem& problem) {
  const Shape& y = problem.results[0].shape;
  const Int row = rank(y) - 2;
  const Int depth = problem.terms();
  Contraction contraction{.output = result_of(problem),
                          .dense = source,
                          .gathered = weights,
                          .shape = y,
                          .row = row,
                          .group_rows = y[row],
                          .channels = depth,
                          .channel = {op.transpose_a ? y[row] : 1, op.transpose_b ? 1 : y.back()}};
  const std::vector<Int> a = broadcast_strides(problem.operands[source].shape, y);
  const std::vector<Int> b = broadcast_strides(problem.operands[weights].shape, y);
  for (Int d = 0; d < row; ++d) contraction.motions.push_back({a[d], b[d]});
  contraction.motions.push_back({op.transpose_a ? 1 : depth, 0});
  contraction.motions.push_back({0, op.transpose_b ? depth : 1});
  return contraction;
}

Contraction bias_gradient(const Problem& problem) {
  const Shape& y = problem.results[0].shape;
  const Int y_size = element_count(plane(y));
  return {.output = bias,
          .dense = result_of(problem),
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

std::vector<Contraction> contractions_of(const Problem& problem) {
  std::vector<Contraction> contractions;
  std::visit(
      [&](const auto& op) {
        if constexpr (requires { contraction_of(op, problem); })
          contractions.push_back(contraction_of(op, problem));
      },
      problem.op);
  if (problem.pass == Pass::backward_weights && problem.has_bias())
    contractions.push_back(bias_gradient(problem));
  return contractions;
}

}  // namespace tensorcheck::fast
