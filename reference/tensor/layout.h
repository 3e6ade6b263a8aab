#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reference/tensor/shape.h"

namespace tensorcheck {

/// `size` consecutive indices of `dimension`, kept together in memory.
struct Block {
  Int dimension = 0;
  Int size = 1;
  bool operator==(const Block&) const = default;
};

/// Where the elements of one particular shape lie in a buffer, counted in elements.
struct Placement {
  std::vector<Int> strides;   ///< From one block of each dimension to the next.
  std::vector<Block> blocks;  ///< Outermost first; together they are dense.

  /// `shape` with each dimension rounded up to whole blocks. The extra elements hold zero.
  Shape padded(const Shape& shape) const;
  /// The position of each element, in row-major order.
  std::vector<Int> offsets(const Shape& shape) const;
  /// The length of the buffer, with the gap after its last row.
  Int extent(const Shape& shape) const;

  bool operator==(const Placement&) const = default;
};

/// A memory layout that suits any shape of its rank. The default is dense and row-major.
struct Layout {
  bool any = false;           ///< The backend chooses.
  std::vector<Int> order;     ///< The dimensions, outermost first; empty for row-major.
  std::vector<Block> blocks;  ///< They lie inside all of `order`.
  std::vector<Int> gaps;      ///< Elements added to each dimension's stride; empty for none.

  static Layout channels_last(Int rank);
  /// From a letter for each dimension: "any", "acdb", "aBcd8b"; "x" stands for the dimensions not
  /// named.
  static Layout from_tag(std::string_view tag, Int rank);
  /// Throws Unsupported for strides under which elements overlap or interleave.
  static Layout from_strides(const std::vector<Int>& strides, const Shape& shape);

  /// The tag leaves the gaps out.
  std::string tag(Int rank) const;
  std::vector<Int> full_order(Int rank) const;
  /// The same layout, with a row-major order and zero gaps left empty.
  Layout normalized() const;
  /// The layout of the same tensor with one dimension fewer.
  Layout without(Int dimension) const;
  /// Row-major for `any`. Throws ShapeError when the layout does not suit the rank.
  Placement place(const Shape& shape) const;

  bool operator==(const Layout&) const = default;
};

}  // namespace tensorcheck
