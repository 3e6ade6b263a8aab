#pragma once

#include <vector>

#include "reference/graph/kernel_graph.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {

/// The arithmetic of a kernel that runs a whole graph in one call. It may move a scale into the
/// sum before it, start an accumulator from an addend, and fuse a product into the next step.
class FusedArithmetic {
 public:
  /// `graph` must outlive this.
  FusedArithmetic(const KernelGraph& graph, const Numerics& numerics);

  /// Elements of a buffer as a value of `type`. A wider one may be used as it is, or rounded.
  BoundTensor loaded(const Tensor& elements, DType type) const;
  /// Loaded elements as a product of real numbers sees them.
  BoundTensor as_factor(BoundTensor x) const;
  /// The results of a node that has an operator.
  std::vector<BoundTensor> run(const Node& node, const Operands& operands) const;
  /// A result as a buffer of `dtype` may hold it.
  BoundTensor stored(BoundTensor y, DType dtype) const;

 private:
  const Numerics& numerics() const { return arithmetic_.numerics(); }
  bool is_stored_as_integer(ValueId value) const;
  /// Nothing where `node` sees its operand as it is.
  std::optional<BoundTensor> seen_by(const Node& node, Int position, const BoundTensor& x) const;

  const KernelGraph* graph_;
  Arithmetic arithmetic_;
  bool scaled_ = false;
  /// The least and the greatest factor by which the scales of a sum may multiply its terms.
  double least_scale_ = 1;
  double greatest_scale_ = 1;
};

}  // namespace tensorcheck
