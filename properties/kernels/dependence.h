#pragma once

// Which elements of its operands one element of an operator's result rests on.

#include <span>
#include <vector>

#include "reference/operators/operator.h"

namespace tensorcheck {

/// Elements of one operand, by their row-major positions.
struct OperandElements {
  Int operand = 0;
  std::vector<Int> offsets;
};

/// The terms of a sum, a maximum or the like, or just one. Term i is the product of element i of
/// each factor.
using Terms = std::vector<OperandElements>;

/// For the element at `index` of the first result, whose shape is `y`. Where an operator has no
/// rule here, it is all that its independent part takes in.
std::vector<Terms> terms_behind(const Operator& op, std::span<const Shape> operands, const Shape& y,
                                const Index& index);

}  // namespace tensorcheck
