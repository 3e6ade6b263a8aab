#pragma once

// The windows of tf and tfl, whose sizes are derived here a second time, apart from the importer.

#include <algorithm>

#include "properties/rewrites/function_writer.h"

namespace tensorcheck::rewrites {

struct DrawnAxis {
  Int size = 1;
  Int kernel = 1;
  Int stride = 1;
  Int dilation = 1;
  Int before = 0;
  Int after = 0;
  Int windows = 1;
};

struct DrawnWindow {
  std::string padding;  ///< SAME, VALID or EXPLICIT.
  DrawnAxis rows;
  DrawnAxis columns;
};

/// An axis with these parameters, and a size that at least one window fits.
inline DrawnAxis draw_axis(FunctionWriter& writer, const std::string& padding, Int kernel,
                           Int stride, Int dilation) {
  DrawnAxis axis{.kernel = kernel, .stride = stride, .dilation = dilation};
  if (padding == "EXPLICIT") {
    axis.before = writer.between(0, kernel);
    axis.after = writer.between(0, kernel);
  }
  const Int reach = padding == "SAME" ? 1 : (kernel - 1) * dilation + 1 - axis.before - axis.after;
  axis.size = std::max<Int>(reach, 1) + writer.between(0, 2 * stride + 1);
  axis.windows = (axis.size - reach) / stride + 1;
  return axis;
}

inline DrawnWindow draw_window(FunctionWriter& writer, const std::string& padding, bool dilated) {
  const auto axis = [&] {
    const Int kernel = writer.between(1, 3);
    const Int stride = writer.between(1, 3);
    return draw_axis(writer, padding, kernel, stride, dilated && writer.percent(25) ? 2 : 1);
  };
  return {padding, axis(), axis()};
}

}  // namespace tensorcheck::rewrites
