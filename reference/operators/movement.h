#pragma once

// Operators that move elements and compute nothing.

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// The same elements in `shape`, where one size may be -1 for whatever is left.
struct Reshape {
  static constexpr const char* tag = "reshape";
  Shape shape;
  bool operator==(const Reshape&) const = default;
};

template <class Io>
void fields(Io& io, Reshape& op) {
  io("shape", op.shape);
}

/// Dimension d of the result is dimension `permutation[d]` of the operand.
struct Transpose {
  static constexpr const char* tag = "transpose";
  std::vector<Int> permutation;
  bool operator==(const Transpose&) const = default;
};

template <class Io>
void fields(Io& io, Transpose& op) {
  io("permutation", op.permutation);
}

/// `size` elements from `start` along each dimension. A size of -1 runs to the end.
struct Slice {
  static constexpr const char* tag = "slice";
  Index start;
  Shape size;
  bool operator==(const Slice&) const = default;
};

template <class Io>
void fields(Io& io, Slice& op) {
  io("start", op.start);
  io("size", op.size);
}

/// Operands (x, a value of one element). Adds cells of that value around x.
struct Pad {
  static constexpr const char* tag = "pad";
  std::vector<Int> before;
  std::vector<Int> after;
  bool operator==(const Pad&) const = default;
};

template <class Io>
void fields(Io& io, Pad& op) {
  io("before", op.before);
  io("after", op.after);
}

struct Reverse {
  static constexpr const char* tag = "reverse";
  Int axis = 0;
  bool operator==(const Reverse&) const = default;
};

template <class Io>
void fields(Io& io, Reverse& op) {
  io("axis", op.axis);
}

/// Repeats the whole operand `multiples[d]` times along each dimension d.
struct Tile {
  static constexpr const char* tag = "tile";
  std::vector<Int> multiples;
  bool operator==(const Tile&) const = default;
};

template <class Io>
void fields(Io& io, Tile& op) {
  io("multiples", op.multiples);
}

std::vector<Shape> result_shapes(const Reshape& reshape, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Transpose& transpose, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Slice& slice, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Pad& pad, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Reverse& reverse, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Tile& tile, std::span<const Shape> operands);
Independence independence(const Transpose& transpose, std::span<const Shape> operands,
                          const Shape& y);

}  // namespace tensorcheck
