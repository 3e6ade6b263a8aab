#pragma once

#include <array>
#include <span>
#include <vector>

#include "reference/operators/interpolation.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Output o samples the input at (o * denominator + offset) / numerator.
struct ResizeAxis {
  Int numerator = 1;
  Int denominator = 1;
  Int offset = 0;
  Int border = 0;  ///< How far past the last cell samples go, in units of 1 / numerator.
  bool operator==(const ResizeAxis&) const = default;
};

/// Resizes the height and width of x [N, H, W, C] by rational factors. Linear interpolation of
/// integers leaves its result multiplied by both numerators.
struct Resize {
  static constexpr const char* tag = "resize";
  Interpolation interpolation = Interpolation::nearest;
  std::array<ResizeAxis, 2> axes;
  bool operator==(const Resize&) const = default;
};

std::vector<Shape> result_shapes(const Resize& resize, std::span<const Shape> operands);

}  // namespace tensorcheck
