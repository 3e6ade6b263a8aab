#pragma once

// What IEEE 754 fixes beyond the interval of a result, and what fast-math flags take back.

#include "properties/verify/judge.h"

namespace tensorcheck {

/// The `Liberties` of the nodes that `result` rests on.
std::uint8_t liberties_behind(const Graph& graph, ValueId result);

/// Where the source may be reassociated, the rewrite is one of its orders, which need not keep the
/// flag that allowed it.
void adopt_reassociation(Graph& rewritten, const Graph& source);

/// Compares results whose bounds overlap.
class IeeeCheck {
 public:
  /// `changes` must outlive it.
  explicit IeeeCheck(const Changes& changes);

  /// A zero of the other sign, or a result that only a new fast-math flag allows.
  std::optional<Difference> judge(const Judgement& judgement) const;

 private:
  const Changes* changes_;
  std::vector<std::uint8_t> gained_;  ///< For each output, the liberties that the source lacks.
};

}  // namespace tensorcheck
