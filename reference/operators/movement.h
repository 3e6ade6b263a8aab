#pragma once

// Operators that move elements and compute nothing.

#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// The same elements in `shape`, where one size may be -1 for whatever is left.
struct Reshape {
  Shape shape;
  bool operator==(const Reshape&) const = default;
};

/// Dimension d of the result is dimension `permutation[d]` of the operand.
struct Transpose {
  std::vector<Int> permutation;
  bool operator==(const Transpose&) const = default;
};

/// `size` elements from `start` along each dimension. A size of -1 runs to the end.
struct Slice {
  Index start;
  Shape size;
  bool operator==(const Slice&) const = default;
};

/// Operands (x, a value of one element). Adds cells of that value around x.
struct Pad {
  std::vector<Int> before;
  std::vector<Int> after;
  bool operator==(const Pad&) const = default;
};

struct Reverse {
  Int axis = 0;
  bool operator==(const Reverse&) const = default;
};

/// Repeats the whole operand `multiples[d]` times along each dimension d.
struct Tile {
  std::vector<Int> multiples;
  bool operator==(const Tile&) const = default;
};

std::vector<Shape> result_shapes(const Reshape& reshape, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Transpose& transpose, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Slice& slice, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Pad& pad, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Reverse& reverse, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Tile& tile, std::span<const Shape> operands);

}  // namespace tensorcheck
