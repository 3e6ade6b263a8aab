#pragma once

#include <span>
#include <vector>

#include "reference/operators/independence.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Joins its operands along `axis`.
struct Concat {
  static constexpr const char* tag = "concat";
  Int axis = 0;
  bool operator==(const Concat&) const = default;
};

template <class Io>
void fields(Io& io, Concat& op) {
  io("axis", op.axis);
}

std::vector<Shape> result_shapes(const Concat& concat, std::span<const Shape> operands);
Independence independence(const Concat& concat, std::span<const Shape> operands, const Shape& y);

}  // namespace tensorcheck
