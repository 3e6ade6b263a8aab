#pragma once

#include <vector>

#include "reference/tensor/shape.h"

namespace tensorcheck {

/// How a kernel slides along one spatial axis. Tap k of window o lies at
/// o * stride + k * dilation - pad_before. Negative padding crops.
struct WindowAxis {
  Int stride = 1;
  Int dilation = 1;  ///< 1 is dense.
  Int pad_before = 0;
  Int pad_after = 0;

  Int position(Int window, Int tap) const { return window * stride + tap * dilation - pad_before; }
  /// The cells from the first tap to the last.
  Int extent(Int kernel) const { return (kernel - 1) * dilation + 1; }
  /// How many windows fit `size` cells; with `ceil_mode`, a last partial one counts too.
  /// Throws ShapeError when none does or a parameter is out of range.
  Int window_count(Int size, Int kernel, bool ceil_mode = false) const;
  /// The smallest size that `windows` windows fit. Throws as `window_count` does.
  Int covered_size(Int windows, Int kernel) const;

  bool operator==(const WindowAxis&) const = default;
};

template <class Io>
void fields(Io& io, WindowAxis& axis) {
  io("stride", axis.stride);
  io("dilation", axis.dilation);
  io.unless_zero("pad_before", axis.pad_before);
  io.unless_zero("pad_after", axis.pad_after);
}

using Window = std::vector<WindowAxis>;

}  // namespace tensorcheck
