#pragma once

#include <functional>
#include <vector>

#include "properties/kernels/generators/variants.h"

namespace tensorcheck {

/// One size of a problem that can change on its own, such as its batch or its input channels.
struct FreeSize {
  /// In the order in which they are given up to make a problem smaller.
  enum class Kind { batch, extent, channels };

  Kind kind;
  Int value;
  /// Changes it in every operand that has it. The results must be derived again.
  std::function<void(Problem&, Int)> set;
};

/// Collects the free sizes of a problem.
struct SizeList {
  const Problem& problem;
  std::vector<FreeSize> list;

  template <class Op>
  const Op& op() const {
    return std::get<Op>(problem.op);
  }
  const Shape& source() const { return problem.operands[0].shape; }
  /// Of a dimension of [N, C, spatial...].
  static FreeSize::Kind kind_of(Int dimension);
  std::vector<OperandAxis> in_all_operands(Int dimension) const;

  /// One size that stands in all these places, which count from the end if they are negative. With
  /// `broadcasts`, an operand that has size 1 there keeps it.
  void add(FreeSize::Kind kind, std::vector<OperandAxis> places, bool broadcasts = false);
  /// Those of the source but its channels.
  void add_batch_and_extents();
};

/// For operands that share their sizes, or broadcast.
void add_shared_sizes(SizeList& sizes);

std::vector<FreeSize> free_sizes(const Problem& problem);

/// See `try_edit`.
bool try_size(Problem& problem, const FreeSize& size, Int value);

/// What it takes to run and judge, in multiplications of a product.
double cost_of(const Problem& problem);

}  // namespace tensorcheck
