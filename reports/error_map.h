#pragma once

#include <vector>

#include "reference/tensor/shape.h"

namespace tensorcheck {

/// Where in a tensor the wrong elements lie. Its size does not grow with the tensor's: along a
/// dimension of n indices there are min(n, most_cells) cells, and index i lies in cell
/// i * cells / n.
struct ErrorMap {
  static constexpr Int most_cells = 48;

  Shape shape;
  /// For each dimension, the wrong elements in each of its cells.
  std::vector<std::vector<Int>> profiles;
  /// The same over two dimensions at once, row by row: those that say most about the place. It is
  /// empty below rank 2.
  std::vector<Int> grid;
  Int row_dimension = 0;
  Int column_dimension = 0;

  bool empty() const { return profiles.empty(); }
};

/// `wrong` has one flag for each element, in row-major order.
ErrorMap map_errors(const Shape& shape, const std::vector<bool>& wrong);

}  // namespace tensorcheck
