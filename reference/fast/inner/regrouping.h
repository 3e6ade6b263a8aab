#pragma once

#include <functional>
#include <vector>

#include "reference/fast/inner/polynomial.h"
#include "reference/fast/operator_part.h"
#include "reference/kernels/regrouping_rules.h"

namespace tensorcheck::fast {

/// Gives a box of the operand at a position.
using OperandSource = std::function<InnerValue(Int position, const Box& box)>;

/// As `Regrouping::run`, for one part of `node`.
std::vector<InnerValue> run_regrouped(const RegroupingRules& rules, const Node& node,
                                      const NodePart& part, const OperandSource& source);

}  // namespace tensorcheck::fast
