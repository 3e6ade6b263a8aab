#pragma once

#include <functional>
#include <vector>

#include "optimized/primitive.h"

namespace tensorcheck {

/// One dimension of one operand.
struct OperandAxis {
  Int operand;
  Int dimension;
};

/// Applies `edit` and derives the results again if the problem is then still valid, and says
/// whether it was.
bool try_edit(Primitive& primitive, const std::function<void(Primitive&)>& edit);

/// The sizes to try in place of `size`, the smallest first. When `thorough`, they are far more.
std::vector<Int> sizes_below(Int size, bool thorough);

/// Collects simpler variants of a problem, the boldest first.
class Variants {
 public:
  /// When `thorough`, far more sizes are tried.
  explicit Variants(const Primitive& original, bool thorough = false)
      : original_(original), thorough_(thorough) {}

  const Primitive& original() const { return original_; }
  template <class Op>
  const Op& op() const {
    return std::get<Op>(original_.op);
  }
  const Shape& shape(Int operand) const { return original_.operands[operand].shape; }
  const std::vector<Primitive>& list() const { return list_; }
  std::vector<Int> sizes_below(Int size) const { return tensorcheck::sizes_below(size, thorough_); }

  /// Keeps the edited copy, with its results derived again, if it is valid and differs.
  void add(const std::function<void(Primitive&)>& edit);
  /// Edits the operator, which is an `Op`.
  template <class Op, class Edit>
  void add_for(Edit edit) {
    add([&](Primitive& primitive) { edit(std::get<Op>(primitive.op)); });
  }

  /// Makes dimensions that belong together smaller. Those that broadcast stay at 1.
  void resize(const std::vector<OperandAxis>& places,
              const std::function<void(Primitive&)>& then = {});
  /// As `resize`, for one dimension of all operands that have the rank of the first.
  void resize_all(Int dimension, const std::function<void(Primitive&)>& then = {});
  /// Takes a dimension out of all tensors that have the rank of the first operand.
  void drop_dimension(Int dimension, const std::function<void(Primitive&)>& then = {});
  /// Both of those for every dimension, as far as `least_rank` allows.
  void shrink_elementwise(Int least_rank = 1);
  /// Gives an operand that broadcasts the result's first `dimensions` sizes.
  void undo_broadcast(Int operand, Int dimensions);

 private:
  const Primitive& original_;
  bool thorough_;
  std::vector<Primitive> list_;
};

/// Sizes below `size` that are worth trying, the smallest first. Some keep its vector tail.
std::vector<Int> smaller_sizes(Int size);

}  // namespace tensorcheck
