#pragma once

#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

enum class Interpolation { nearest, linear };
constexpr const char* spellings(Interpolation) { return "nearest linear"; }

/// Resizes x [N, C, spatial...] to the spatial `sizes`. Cell centres align: output o of n samples
/// an input of s cells at (o + 0.5) * s / n - 0.5, clamped to the edges.
struct Resample {
  Interpolation interpolation = Interpolation::nearest;
  Shape sizes;
  bool operator==(const Resample&) const = default;
};

std::vector<Shape> result_shapes(const Resample& resample, std::span<const Shape> operands);

}  // namespace tensorcheck
