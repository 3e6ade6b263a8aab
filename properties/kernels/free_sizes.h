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
  std::function<void(Primitive&, Int)> set;
};

/// Collects the free sizes of a problem.
struct SizeList {
  const Primitive& primitive;
  std::vector<FreeSize> list;

  template <class Op>
  const Op& op() const {
    return std::get<Op>(primitive.op);
  }
  const Shape& source() const { return primitive.operands[0].shape; }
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

std::vector<FreeSize> free_sizes(const Primitive& primitive);

/// See `try_edit`.
bool try_size(Primitive& primitive, const FreeSize& size, Int value);

/// Makes each of them smaller.
void shrink_free_sizes(Variants& variants);

/// What it takes to run and judge, in multiplications of a product.
double cost_of(const Primitive& primitive);

}  // namespace tensorcheck
