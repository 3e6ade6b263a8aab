#pragma once

// Which parts of an operator's result can be computed apart, and from which parts of its operands.

#include <span>
#include <vector>

#include "reference/tensor/shape.h"

namespace tensorcheck {

inline constexpr Int no_axis = -1;
/// For each dimension of a tensor, that of the first result which it runs along, or `no_axis`.
using Alignment = std::vector<Int>;

struct Independence {
  /// The least part of the first result. Each other one is made of such grains.
  Shape grain;
  std::vector<Alignment> operands;
  std::vector<Alignment> further_results;
};

/// As broadcasting lines `shape` up with a result of that rank.
Alignment trailing(const Shape& shape, Int result_rank);
/// Only `dimension` of `shape` runs along the result, and along its dimension `along`.
Alignment only(const Shape& shape, Int dimension, Int along);

/// Of an operator whose operands broadcast to `y`, and which mixes elements only along `axes`.
Independence mixing_along(const std::vector<Int>& axes, std::span<const Shape> operands,
                          const Shape& y);
/// The dimensions of [N, C, spatial...] from the third on.
std::vector<Int> spatial_axes(const Shape& shape);

}  // namespace tensorcheck
