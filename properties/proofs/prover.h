#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "reference/graph/graph.h"

namespace tensorcheck::proofs {

/// That `rewritten` refines `source`; docs/proofs.md says what that means. The two take the same
/// arguments.
struct Claim {
  const Graph* source;
  const Graph* rewritten;
  /// A value of each, of one type.
  std::vector<std::pair<ValueId, ValueId>> outputs;
  /// Whatever rests on an integer of the source that this integer type does not hold is left out.
  std::optional<DType> narrows_to;
};

/// Asks a solver about one claim. The answers depend on the claim, the limit and the earlier calls
/// of this object alone.
class Prover {
 public:
  /// Told the arguments of a counterexample. Returns whether they indeed refute the claim.
  using Replay = std::function<bool(const std::vector<Tensor>&)>;

  /// The graphs must outlive it. All its calls together take about `limit` of the solver's steps.
  Prover(const Claim& claim, Int limit);
  ~Prover();

  /// Whether the claim holds for every input, if only because the source promises nothing. It is
  /// false when the solver gives up, when a graph has something without a formula, and after any
  /// counterexample, whatever `replay` says.
  bool prove(const Replay& replay);
  /// Arguments for which the source promises an element of this output, if the solver finds some.
  std::optional<std::vector<Tensor>> defining_input(std::size_t output);

 private:
  class Encoded;
  std::unique_ptr<Encoded> encoded_;  ///< Null for graphs that are too large.
};

}  // namespace tensorcheck::proofs
