#pragma once

// Max pooling and nearest resampling pass each element of dy back to one cell. Where several tie
// for it, the bound of each allows all of it or none, so only their total shows whether it arrived
// once. That holds too if they share it.

#include <optional>
#include <vector>

#include "reference/bounds/arithmetic.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

/// The cells of one plane of dx, in groups that ties connect.
struct TiedGroups {
  static constexpr Int no_group = -1;

  std::vector<Int> group_of;  ///< For each cell; empty if there are no groups.
  std::vector<Bound> totals;  ///< Of the outputs in each group, when they are added in f64.
};

class TiedCells {
 public:
  /// Nothing unless the main output is such a gradient of buffers. `inputs` must outlive this.
  static std::optional<TiedCells> of(const KernelGraph& graph, const std::vector<Tensor>& inputs,
                                     const Numerics& numerics);

  Int planes() const { return dx_[0] * dx_[1]; }
  /// Without the groups that rest on a value that is not finite, or whose sums may overflow.
  TiedGroups groups_in(Int plane) const;

 private:
  struct Routes;
  struct Received;

  TiedCells(const Arithmetic& arithmetic, const TensorType& dx, const Tensor& dy);

  Bound element(const Tensor& tensor, Int i) const;
  Routes routes_in(Int plane) const;
  std::optional<Bound> total_of(const Received& group) const;

  Arithmetic arithmetic_;
  Shape dx_;
  DType stored_;
  const Tensor* dy_;
  const Tensor* x_ = nullptr;  ///< Of a max pooling.
  std::vector<std::vector<std::vector<Int>>> axes_;
  // Over all types that a gradient passes through.
  double underflow_ = 0;
  double largest_ = infinity;
};

}  // namespace tensorcheck
