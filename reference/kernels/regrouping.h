#pragma once

#include <vector>

#include "reference/graph/kernel_graph.h"
#include "reference/kernels/kernels.h"
#include "reference/kernels/polynomial.h"

namespace tensorcheck {

/// The part of `FusedArithmetic` for a graph that `regroups`. Sums and products stay polynomials
/// until a function needs their value, or a buffer does.
class Regrouping {
 public:
  /// `graph` must outlive this.
  Regrouping(const KernelGraph& graph, const Arithmetic& arithmetic);

  /// The results may still have to be `settled`.
  std::vector<BoundTensor> run(const Node& node, const Operands& operands) const;

 private:
  struct Traits {
    bool computed = false;  ///< It rests on a buffer of floats, and is not just its elements.
    bool real = false;      ///< It rests on a buffer of floats.
    bool masked = false;    ///< It may hold an infinite constant.
    bool gated = false;     ///< Its zeros may stand for work that a kernel skips.
    bool used = false;      ///< A further step computes with it.
    bool weighs_a_sum = false;
    bool subtracted = false;
  };

  void follow_forward(const Node& node);
  void follow_backward(const Node& node);

  /// Operand `position`, for a step that may be regrouped with it, and for one that needs its
  /// value.
  Polynomial as_polynomial(const Node& node, const Operands& operands, Int position) const;
  BoundTensor as_value(const Node& node, const Operands& operands, Int position) const;
  /// As `as_polynomial`, for one of the first two.
  Polynomial as_factor(const Node& node, const Operands& operands, Int position) const;

  std::optional<Polynomial> regrouped(const Node& node, const Operands& operands) const;
  std::optional<Polynomial> combined(BinaryFunction function, const Node& node,
                                     const Operands& operands) const;
  Polynomial summed(const Reduce& op, const Node& node, const Operands& operands) const;
  Polynomial weights(const Softmax& op, const Node& node, const Operands& operands) const;

  const KernelGraph* graph_;
  Arithmetic arithmetic_;
  std::vector<Traits> traits_;  ///< Of each value.
};

}  // namespace tensorcheck
