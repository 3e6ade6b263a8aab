#include "reference/fast/programs/product_plan.h"

#include <utility>

namespace tensorcheck::fast {
namespace {

Shape spatial_sizes(const Shape& shape) { return dims(shape, 2, rank(shape)); }

/// The cell of x along one axis, or -1. A transposed convolution meets its taps from the last to
/// the first.
Int cell_along(const Conv& conv, Int axis, Int output, Int tap, Int kernel, Int size) {
  const WindowAxis& window = conv.window[axis];
  Int cell = window.position(output, tap);
  if (conv.transposed) {
    const Int reach = output - window.position(0, kernel - 1 - tap);
    cell = reach % window.stride == 0 ? reach / window.stride : -1;
  }
  return cell >= 0 && cell < size ? cell : -1;
}

std::vector<Int> cells_of_taps(const Conv& conv, const Shape& x, const Shape& kernel,
                               const Shape& y) {
  std::vector<Int> cells{0};
  Int taps = 1;
  for (Int d = 0; d < rank(x); taps *= kernel[d++]) {
    std::vector<Int> longer;
    longer.reserve(cells.size() * y[d] * kernel[d]);
    for (Int row = 0; row < std::ssize(cells) / taps * y[d]; ++row) {
      for (Int tap = 0; tap < taps; ++tap) {
        const Int outer = cells[row / y[d] * taps + tap];
        for (Int k = 0; k < kernel[d]; ++k) {
          const Int inner = cell_along(conv, d, row % y[d], k, kernel[d], x[d]);
          longer.push_back(outer < 0 || inner < 0 ? -1 : outer * x[d] + inner);
        }
      }
    }
    cells = std::move(longer);
  }
  return cells;
}

ProductPlan convolution_plan(const Conv& conv, const std::vector<PackedBounds>& in,
                             const Shape& y) {
  const Shape kernel = spatial_sizes(in[1].shape());
  const Int depth = in[1].shape()[1];
  const bool depthwise = depth == 1 && conv.groups > 1;
  const Int groups = depthwise ? 1 : conv.groups;
  PackedBounds x = in[0].with_axis_last(1);
  if (depthwise)
    x = x.reshaped(joined(x.shape(), {1})).broadcast(joined(x.shape(), {y[1] / conv.groups}));
  PackedBounds w = in[1];
  for (Int d = 2; conv.transposed && d < rank(y); ++d) w = w.reversed(d);
  w = w.reshaped(joined({groups, y[1] / groups, depth}, kernel))
          .with_axis_last(2)
          .with_axis_last(1);
  ProductPlan plan{
      .x = x.dense(),
      .w = w.dense(),
      .depthwise = depthwise,
      .rows = element_count(y) / y[1],
      .groups = groups,
      .taps = element_count(kernel),
      .depth = depth,
      .columns = y[1] / groups,
      .cells = element_count(spatial_sizes(in[0].shape())),
      .tap_cells = cells_of_taps(conv, spatial_sizes(in[0].shape()), kernel, spatial_sizes(y))};
  if (in.size() == 3) plan.bias = in[2].broadcast({plan.rows, y[1]});
  return plan;
}

ProductPlan matrix_plan(const MatMul& op, const std::vector<PackedBounds>& in, const Shape& y) {
  const auto as_stated = [](const PackedBounds& factor, bool transposed) {
    return transposed ? factor.with_axis_last(rank(factor.shape()) - 2) : factor;
  };
  const PackedBounds a = as_stated(in[0], op.transpose_a);
  const PackedBounds b = as_stated(in[1], op.transpose_b);
  const Shape batch = dims(y, 0, rank(y) - 2);
  const Int depth = a.shape().back();
  const Int columns = y.back();
  const bool shares_weights = b.size() == depth * columns;
  const Int batches = shares_weights ? 1 : element_count(batch);
  ProductPlan plan{.x = a.broadcast(joined(batch, {y[rank(y) - 2], depth})).dense(),
                   .w = (shares_weights ? b : b.broadcast(joined(batch, {depth, columns}))).dense(),
                   .batches = batches,
                   .rows = element_count(y) / columns / batches,
                   .depth = depth,
                   .columns = columns};
  if (in.size() == 3) plan.bias = in[2].broadcast(y);
  return plan;
}

}  // namespace

void ProductPlan::find_taps(Int first, Int count, Int* offsets) const {
  const Int image_rows = std::ssize(tap_cells) / taps;
  const Int channels = depthwise ? columns : groups * depth;
  for (Int row = first; row < first + count; ++row) {
    const Int* const own = &tap_cells[row % image_rows * taps];
    const Int image = row / image_rows * cells;
    for (Int tap = 0; tap < taps; ++tap)
      *offsets++ = own[tap] < 0 ? -1 : (image + own[tap]) * channels;
  }
}

ProductPlan plan_of(const Application& step) {
  std::vector<PackedBounds> in;
  in.reserve(step.operands.size());
  for (const PackedBounds& operand : step.operands) in.push_back(admitted(operand, step.numerics));
  const Shape& y = step.result.shape;
  if (const auto* conv = kernel_if<Conv>(step.op)) {
    ProductPlan plan = convolution_plan(*conv, in, y);
    plan.spreads_nan = step.numerics.accuracy == Accuracy::tosa;
    return plan;
  }
  if (const auto* matmul = kernel_if<MatMul>(step.op)) return matrix_plan(*matmul, in, y);
  for (const int k : {0, 1}) in[k] = in[k].reshaped({y[k], in[k].size() / y[k]});
  return matrix_plan({.transpose_b = true}, in, y);
}

PackedBounds product_result(const Application& step, std::shared_ptr<const Planes> outputs) {
  if (kernel_if<Conv>(step.op) == nullptr) return {step.result, std::move(outputs)};
  return stored_with_axis_last(step.result, 1, std::move(outputs));
}

}  // namespace tensorcheck::fast
