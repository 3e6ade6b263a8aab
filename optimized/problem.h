#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optimized/primitive.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

/// What a subject is asked to compute: a graph and its buffers. It is valid, and cheap to copy.
///
/// One that was stated as a primitive keeps that spelling, since a library that has primitives is
/// told more than their meaning.
class Problem {
 public:
  /// Copies one number.
  Problem();
  // Both throw ShapeError or LimitError unless everything fits together.
  Problem(Primitive primitive);
  explicit Problem(KernelGraph graph);

  const KernelGraph& graph() const { return statement_->graph; }
  const std::vector<Argument>& arguments() const { return graph().arguments; }
  /// Its operator as `--op` and reports name it, or "graph".
  std::string name() const;

  /// About how many operations the naive kernels need. The steps of a primitive do not count.
  double work() const { return is_primitive() ? primitive().work() : graph().work(); }

  bool is_primitive() const { return statement_->primitive.has_value(); }
  /// Throws Unsupported for any other graph.
  const Primitive& primitive() const;

  bool operator==(const Problem& other) const;

 private:
  struct Statement {
    KernelGraph graph;
    std::optional<Primitive> primitive;
  };

  std::shared_ptr<const Statement> statement_;
};

}  // namespace tensorcheck
