#pragma once

#include <vector>

#include "properties/proofs/question.h"
#include "properties/proofs/symbolic_run.h"

namespace tensorcheck::proofs {

/// The arguments of a graph as variables, which can take every valid value and no other.
class SymbolicArguments {
 public:
  /// `graph` must outlive it. Throws TooLarge.
  SymbolicArguments(const Graph& graph, Terms& terms);

  const std::vector<SymbolicValue>& values() const { return values_; }
  /// The arguments where the variables have these bits. Any other variable is 0.
  std::vector<Tensor> tensors(const Assignment& assignment) const;

 private:
  const Graph* graph_;
  std::vector<SymbolicValue> values_;
  std::vector<std::vector<Term>> variables_;  ///< For each argument; none for floats.
};

}  // namespace tensorcheck::proofs
