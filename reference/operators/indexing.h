#pragma once

// Operators that produce or consume indices.

#include <span>
#include <vector>

#include "reference/operators/elementwise.h"

namespace tensorcheck {

/// The first index of the largest element along `axis`, which leaves the shape. A NaN counts as
/// the largest of all, or with `NanMode::ignore` as the smallest.
struct ArgMax {
  static constexpr const char* tag = "argmax";
  Int axis = 0;
  NanMode nan_mode = NanMode::propagate;
  bool operator==(const ArgMax&) const = default;
};

/// Operands (values [N, K, C], indices [N, W]): y[n, w, c] = values[n, indices[n, w], c].
/// An index out of range is unpredictable.
struct Gather {
  static constexpr const char* tag = "gather";
  bool operator==(const Gather&) const = default;
};

/// Operands (values [N, K, C], indices [N, W], updates [N, W, C]): the values, with
/// y[n, indices[n, w], c] = updates[n, w, c]. An index out of range or repeated is unpredictable.
struct Scatter {
  static constexpr const char* tag = "scatter";
  bool operator==(const Scatter&) const = default;
};

std::vector<Shape> result_shapes(const ArgMax& argmax, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Gather& gather, std::span<const Shape> operands);
std::vector<Shape> result_shapes(const Scatter& scatter, std::span<const Shape> operands);

}  // namespace tensorcheck
