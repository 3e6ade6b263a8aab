#pragma once

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/operators/window.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Cross-correlation of x [N, C, spatial...] with w [O, C / groups, kernel...], plus an optional
/// bias [O]. When `transposed`, it is a deconvolution: x[i] * w[k] is added to the output at
/// `position(i, k)`, so that padding crops the output.
struct Conv {
  static constexpr const char* tag = "conv";
  Window window;
  Int groups = 1;
  bool transposed = false;
  bool operator==(const Conv&) const = default;
};

template <class Io>
void fields(Io& io, Conv& op) {
  io("window", op.window);
  io("groups", op.groups);
  io.unless_zero("transposed", op.transposed);
}

/// Every operator has this shape rule. It throws ShapeError when the operands do not fit.
std::vector<Shape> result_shapes(const Conv& conv, std::span<const Shape> operands);
/// For operands that fit. The spatial dimensions of x are not aligned, since windows overlap.
Independence independence(const Conv& conv, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
