#include "reference/fast/conv_part.h"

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

}  // namespace

Conv conv_part(const Problem& whole, Box& source, const Box& weights, Box& result) {
  Conv conv = std::get<Conv>(whole.op);
  const Shape& kernel = whole.operands[1].shape;
  if (conv.groups > 1 && weights.size[0] != kernel[0])
    conv.groups = conv.groups * weights.size[0] / kernel[0];
  Box& windows = conv.transposed ? source : result;
  Box& cells = conv.transposed ? result : source;
  for (Int d = 2; d < rank(kernel); ++d) {
    WindowAxis& axis = conv.window[d - 2];
    axis.pad_before -= weights.start[d] * axis.dilation;
    axis.pad_after -= (kernel[d] - 1 - last(weights, d)) * axis.dilation;
    if (source.size[d] == whole.operands[0].shape[d] && result.size[d] == whole.results[0].shape[d])
      continue;
    if (conv.transposed == (whole.pass == Pass::backward_data)) {
      keep(cells, d, axis.position(windows.start[d], 0),
           axis.position(last(windows, d), kernel[d] - 1));
    } else {
      keep(windows, d, (cells.start[d] - axis.position(0, kernel[d] - 1)) / axis.stride,
           (last(cells, d) - axis.position(0, 0)) / axis.stride);
    }
    axis.pad_after = axis.position(last(windows, d), kernel[d] - 1) - last(cells, d);
    axis.pad_before = cells.start[d] - axis.position(windows.start[d], 0);
  }
  return conv;
}

}  // namespace tensorcheck::fast
