#pragma once

// Operators that have no kernel of their own. They are written out in others, and so have the
// bounds and the sharp inputs of a formula that says the same. The graph must let a kernel regroup.

#include <span>

#include "reference/graph/graph.h"
#include "reference/operators/attention.h"
#include "reference/operators/rope.h"

namespace tensorcheck {

/// `operands` are real and fit the operator. `stored` has the types that they were loaded from.
ValueId write_out(GraphBuilder& builder, const Attention& op, std::span<const ValueId> operands,
                  std::span<const DType> stored);
ValueId write_out(GraphBuilder& builder, const Rope& op, std::span<const ValueId> operands);

}  // namespace tensorcheck
