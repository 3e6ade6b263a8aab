#pragma once

// Drawing and shrinking the problems of a formula, whose sizes satisfy its constraints throughout.

#include <optional>
#include <vector>

#include "optimized/formula_scope.h"
#include "properties/kernels/generators/real_size.h"

namespace tensorcheck {

/// What it takes to judge, in multiplications of a product.
double cost_of(const KernelGraph& graph);

/// From the randomness in force. `budget` is as in `CaseChoices`.
FormulaCall draw_call(const FormulaScope& scope, Int budget, std::optional<Growth> growth = {});

/// The boldest first. When `thorough`, far more sizes are tried.
std::vector<Problem> simpler_calls_of(const FormulaCall& call, bool thorough = false);

}  // namespace tensorcheck
