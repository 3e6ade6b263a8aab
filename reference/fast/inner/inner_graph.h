#pragma once

#include <optional>
#include <vector>

#include "reference/fast/inner/inner.h"
#include "reference/fast/parts.h"
#include "reference/kernels/fused.h"

namespace tensorcheck::fast {

/// Some of what may be written in one box of one argument.
struct InnerPiece {
  OutputBox output;
  Inner ends;
};

/// Computes inner bounds for any box of a graph's outputs, from just what that box needs. An output
/// between its ends is right. Of any other they say nothing. Several threads may use it at once.
class InnerGraph {
 public:
  /// Whether `evaluate` takes it: all its nodes have an inner form.
  static bool takes(const KernelGraph& graph);
  /// Whether `complete` takes it. The further operands of its steps must be loaded.
  static bool takes(const KernelGraph& graph, const Chain& chain);

  explicit InnerGraph(const Call& call);
  InnerGraph(const InnerGraph&) = delete;
  InnerGraph& operator=(const InnerGraph&) = delete;

  const Arithmetic& arithmetic() const { return rules_ ? rules_->arithmetic() : arithmetic_; }

  /// As `evaluate_box`. The pieces rest on this object.
  std::vector<InnerPiece> evaluate(const OutputBox& wanted) const;
  /// The same where the head of the chain to `wanted` is known for that box.
  InnerPiece complete(const OutputBox& wanted, const Inner& head) const;

 private:
  class Evaluation;

  /// Whether it is a second factor that is computed block by block, and so need not be held.
  bool streams(const Node& node, Int position) const;

  Call call_;
  Arithmetic arithmetic_;
  FusedArithmetic fused_;
  std::optional<RegroupingRules> rules_;
  std::vector<bool> is_local_;  ///< Whether each element of a value rests on few that are loaded.
};

/// The row-major positions in its box of the elements of `actual` that `piece` does not clear.
std::vector<Int> doubtful_elements(const InnerPiece& piece, const Tensor& actual);

}  // namespace tensorcheck::fast
