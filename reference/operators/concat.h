#pragma once

#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Joins its operands along `axis`.
struct Concat {
  Int axis = 0;
  bool operator==(const Concat&) const = default;
};

std::vector<Shape> result_shapes(const Concat& concat, std::span<const Shape> operands);

}  // namespace tensorcheck
