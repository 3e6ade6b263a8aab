#pragma once

#include <vector>

#include "reference/graph/graph.h"

namespace tensorcheck {

/// Inputs in which each argument repeats one number at an edge of its type, in every combination.
/// Drawn inputs seldom put several scalars there at once, or all the elements of a tensor.
class CornerInputs {
 public:
  /// `graph` must outlive it.
  CornerInputs(const Graph& graph, bool finite);

  Int rounds() const { return rounds_; }
  /// Any few rounds in a row are spread over all the combinations.
  std::vector<Tensor> draw(Int round) const;

 private:
  const Graph* graph_;
  std::vector<Tensor> edges_;  ///< A list for each argument.
  Int rounds_ = 1;
};

}  // namespace tensorcheck
