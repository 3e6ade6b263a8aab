#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "properties/proofs/operators.h"

namespace tensorcheck::proofs {

/// Null for a value that has no formula: floats, and whatever rests on an operator without one.
using SymbolicValue = std::shared_ptr<const SymbolicTensor>;

struct RunSettings {
  bool wraps = true;  ///< As `Numerics::integers_wrap`.
  /// An element that this integer type does not hold is unpredictable.
  std::optional<DType> narrows_to;
};

/// What the interpreter would make of a graph, for all inputs at once.
struct SymbolicRun {
  /// For each value of the graph, in the end. They say nothing where it is `undefined` or `open`.
  std::vector<SymbolicValue> values;
  /// A precondition fails, or a value that has to be zero is not.
  Term undefined;
  /// Some operator gives an unpredictable element.
  Term meets_unpredictable;
  /// The formulas do not tell all that may happen: a loop goes on, or an operator has a choice.
  Term open;
  /// Every operator has its formulas.
  bool complete = true;
};

/// Throws TooLarge.
SymbolicRun run_symbolically(const Graph& graph, const std::vector<SymbolicValue>& arguments,
                             const RunSettings& settings, Terms& terms);

}  // namespace tensorcheck::proofs
