#pragma once

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/operators/interpolation.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Resizes x [N, C, spatial...] to the spatial `sizes`. Cell centres align: output o of n samples
/// an input of s cells at (o + 0.5) * s / n - 0.5, clamped to the edges.
struct Resample {
  static constexpr const char* tag = "resample";
  Interpolation interpolation = Interpolation::nearest;
  Shape sizes;
  bool operator==(const Resample&) const = default;
};

template <class Io>
void fields(Io& io, Resample& op) {
  io("interpolation", op.interpolation);
  io("sizes", op.sizes);
}

inline std::vector<Shape> result_shapes(const Resample& resample, std::span<const Shape> operands) {
  require(operands.size() == 1, "resampling takes one operand");
  const Shape& x = operands[0];
  require(rank(x) == rank(resample.sizes) + 2, "resampling needs a size for each spatial axis");
  for (Int d = 2; d < rank(x); ++d) {
    require(x[d] > 0 && resample.sizes[d - 2] > 0, "resampling needs positive spatial sizes");
  }
  return {joined({x[0], x[1]}, resample.sizes)};
}

inline Independence independence(const Resample& /*resample*/, std::span<const Shape> operands,
                                 const Shape& y) {
  return mixing_along(spatial_axes(y), operands, y);
}

}  // namespace tensorcheck
