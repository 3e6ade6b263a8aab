#pragma once

// Worst-case bounds grow with every layer until they accept anything. So two deep graphs run side
// by side, and wherever they agree on a value, both go on from that one exact value.

#include <optional>
#include <vector>

#include "properties/verify/changes.h"
#include "reference/fast/programs/program_interpreter.h"
#include "reports/result.h"

namespace tensorcheck {

/// A node of the source and one of the rewritten graph, which may well compute the same value.
struct NodePair {
  const Node* source;
  const Node* rewritten;
};

/// The nodes of the graph's body that compute, rather than move, values that rest on an argument.
std::vector<const Node*> computing_nodes(const Graph& graph);

/// Pairs as many computing nodes as it can, in order, that have one operator and result type.
/// Where there is a choice, it prefers those with the same constants.
std::vector<NodePair> align(const Changes& changes);

/// Runs both interpreters to their ends, as `finish` does. A pair with the same operands is
/// computed once.
void run_together(ProgramInterpreter& source, ProgramInterpreter& rewritten,
                  const std::vector<NodePair>& pairs);

/// A pair whose bounds exclude each other, though they come from values that agreed.
struct Divergence {
  NodePair pair;
  Mismatch mismatch;
  /// The nodes since the last agreement that have no partner on the other side.
  std::vector<const Node*> only_in_source;
  std::vector<const Node*> only_in_rewritten;
};

/// Runs both interpreters to their ends. Returns the first divergence that reaches a result with no
/// agreement in between. See `largest_rounding_gap` for `coarsest`.
std::optional<Divergence> run_piecewise(const Graph& source_graph, ProgramInterpreter& source,
                                        const Graph& rewritten_graph, ProgramInterpreter& rewritten,
                                        const std::vector<NodePair>& pairs, bool finite,
                                        DType coarsest);

}  // namespace tensorcheck
