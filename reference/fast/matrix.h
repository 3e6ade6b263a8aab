#pragma once

#include "reference/tensor/shape.h"
#include "support/prefetch.h"

namespace tensorcheck::fast {

/// A row-major matrix whose rows may lie apart.
template <class Element>
struct MatrixOf {
  const Element* data;
  Int rows;
  Int columns;
  Int stride = columns;

  const Element* row(Int i) const { return data + i * stride; }
  /// For a loop that is at row `i`.
  void prefetch_after(Int i) const {
    constexpr Int ahead = 8;
    if (i + ahead < rows) prefetch(std::span(row(i + ahead), columns), 0, columns);
  }
};

using Matrix = MatrixOf<float>;

}  // namespace tensorcheck::fast
