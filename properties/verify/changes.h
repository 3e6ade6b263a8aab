#pragma once

#include <string>
#include <vector>

#include "reference/graph/graph.h"

namespace tensorcheck {

/// One of two graphs, beside the other. Each list has an entry for each of its values.
struct ComparedGraph {
  const Graph* graph;
  std::vector<bool> varies;  ///< See `varying_values`.
  /// Equal, within and across the graphs, where the same operators work on the same values.
  /// Adding 0 and multiplying by 1 do not count.
  std::vector<Int> number;
  std::vector<bool> shared;  ///< The other graph has that number too.
  /// For the result of an operator that is not shared: how many more such operators, of the same
  /// parameters and types, this graph has than the other. So 0 for one that only gets other
  /// operands.
  std::vector<Int> surplus;

  /// Whether the rewrite added or removed operators like `node`.
  bool changed(const Node& node) const {
    return node.op() != nullptr && surplus[node.results[0]] != 0;
  }
};

/// A result of both graphs, or a variable that either writes.
struct Output {
  std::string name;  ///< "result 0", or "@name".
  ValueId source;
  ValueId rewritten;
};

/// What a rewrite did. The graphs take the same arguments, and must outlive this.
struct Changes {
  Changes(const Graph& source_graph, const Graph& rewritten_graph);

  bool untouched(const Output& output) const {
    return source.number[output.source] == rewritten.number[output.rewritten];
  }

  ComparedGraph source;
  ComparedGraph rewritten;
  std::vector<Output> outputs;
};

}  // namespace tensorcheck
