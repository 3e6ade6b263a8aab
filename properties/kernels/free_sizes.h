#pragma once

#include <functional>
#include <vector>

#include "reference/graph/problem.h"

namespace tensorcheck {

/// One size of a problem that can change on its own, such as its batch or its input channels.
struct FreeSize {
  /// In the order in which they are given up to make a problem smaller.
  enum class Kind { batch, extent, channels };

  Kind kind;
  Int value;
  /// Changes it in every operand that has it. The results must be derived again.
  std::function<void(Problem&, Int)> set;
};

std::vector<FreeSize> free_sizes(const Problem& problem);

/// Applies `edit` if the problem is then still valid, and says whether it was.
bool try_edit(Problem& problem, const std::function<void(Problem&)>& edit);
bool try_size(Problem& problem, const FreeSize& size, Int value);

/// What it takes to run and judge, in multiplications of a product.
double cost_of(const Problem& problem);

}  // namespace tensorcheck
