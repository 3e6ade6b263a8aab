#include "reference/operators/window.h"

#include <string>

#include "reference/tensor/error.h"

namespace tensorcheck {
namespace {

void validate(const WindowAxis& axis, Int size, Int kernel) {
  require(axis.stride > 0, "a stride must be positive");
  require(axis.dilation > 0, "a dilation must be positive");
  require(kernel > 0, "a kernel size must be positive");
  // Within this range no product of two parameters overflows.
  for (const Int value :
       {axis.stride, axis.dilation, axis.pad_before, axis.pad_after, size, kernel}) {
    if (value > max_parameter || value < -max_parameter) {
      throw LimitError("window parameter " + std::to_string(value) + " is past the limit of " +
                       std::to_string(max_parameter));
    }
  }
}

}  // namespace

Int WindowAxis::window_count(Int size, Int kernel, bool ceil_mode) const {
  validate(*this, size, kernel);
  const Int padded = size + pad_before + pad_after;
  const Int room = padded - extent(kernel) + (ceil_mode ? stride - 1 : 0);
  if (room < 0) {
    throw ShapeError("a window of " + std::to_string(extent(kernel)) +
                     " does not fit a padded size of " + std::to_string(padded));
  }
  return room / stride + 1;
}

Int WindowAxis::covered_size(Int windows, Int kernel) const {
  validate(*this, windows, kernel);
  const Int size = (windows - 1) * stride + extent(kernel) - pad_before - pad_after;
  require(windows > 0 && size > 0, "the padding leaves no cell between its two sides");
  return size;
}

}  // namespace tensorcheck
