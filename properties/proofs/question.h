#pragma once

#include <map>
#include <vector>

#include "properties/proofs/terms.h"

namespace tensorcheck::proofs {

using Assignment = std::map<TermId, Bits>;

/// Can a truth value hold? It stands apart from its `Terms`, and two that differ only in their
/// variables have the same steps. So one answer serves all like elements of a tensor.
struct Question {
  /// Throws TooLarge.
  explicit Question(Term truth);

  /// Operands are positions in this list, and the last is the truth value.
  std::vector<Step> steps;
  /// The terms that its variables stand for, by their numbers.
  std::vector<TermId> variables;
};

}  // namespace tensorcheck::proofs
