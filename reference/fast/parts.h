#pragma once

// Cutting a problem into smaller ones, which give the same bounds in little memory.

#include <span>
#include <vector>

#include "reference/bounds/bound.h"
#include "reference/fast/box.h"
#include "reference/fast/magnitude_range.h"
#include "reference/graph/problem.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck::fast {

/// What may be written in one box of one argument.
struct Piece {
  Int argument = 0;
  Box box;
  BoundTensor bounds;
};

/// A problem, its inputs and the promises that hold for it. All must outlive this.
struct Call {
  const Problem& problem;
  const std::vector<Tensor>& inputs;  ///< Follows `problem.arguments()`.
  const Numerics& numerics;
  std::span<const MagnitudeScanner> scanners = {};  ///< Of all inputs, if they have been scanned.
};

/// The position in `Problem::arguments()` of the first tensor that is written. Boxes are of this.
Int main_output(const std::vector<Argument>& arguments);

/// Boxes that can each be computed as a problem of their own, as small as helps.
std::vector<Box> independent_boxes(const Problem& problem);
/// The least box that yields the element at `index` of `argument`.
Box box_around(const Problem& problem, Int argument, const Index& index);
/// By the naive kernels, for one of those boxes.
std::vector<Piece> evaluate_box(const Call& call, const Box& box);

}  // namespace tensorcheck::fast
