#include "reference/fast/operator_part.h"

#include <algorithm>

namespace tensorcheck::fast {
namespace {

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

}  // namespace

Operator operator_part(const Operator& op, std::vector<Cutout>& operands, Cutout result) {
  return visit_operator(
      [&](auto kind) -> Operator {
        if constexpr (requires { cut_parameters(kind, operands, result); })
          cut_parameters(kind, operands, result);
        return kind;
      },
      op);
}

}  // namespace tensorcheck::fast
