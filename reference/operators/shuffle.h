#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// ShuffleNet's channel shuffle: takes `axis` for a matrix with a row for each group, and
/// transposes that.
struct Shuffle {
  static constexpr const char* tag = "shuffle";
  Int axis = 0;
  Int groups = 1;

  /// 1 for an empty axis.
  Int group_size(const Shape& x) const { return std::max<Int>(x[axis] / groups, 1); }
  /// It is also the gradient.
  Shuffle inverse(const Shape& x) const { return {axis, group_size(x)}; }

  bool operator==(const Shuffle&) const = default;
};

template <class Io>
void fields(Io& io, Shuffle& op) {
  io("axis", op.axis);
  io("groups", op.groups);
}

inline std::vector<Shape> result_shapes(const Shuffle& op, std::span<const Shape> operands) {
  require(operands.size() == 1, "a shuffle takes one operand");
  require(op.axis >= 0 && op.axis < rank(operands[0]), "the axis is out of range");
  require(op.groups > 0 && operands[0][op.axis] % op.groups == 0,
          "the groups must divide the axis");
  return {operands[0]};
}

inline Independence independence(const Shuffle& op, std::span<const Shape> operands,
                                 const Shape& y) {
  return mixing_along({op.axis}, operands, y);
}

}  // namespace tensorcheck
