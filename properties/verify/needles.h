#pragma once

// Among thousands of terms, one that is lost or misplaced is smaller than the errors of the others.
// Among a few, it decides the result.

#include <vector>

#include "properties/verify/steering.h"

namespace tensorcheck {

/// Whether one term of that many may be smaller than what roundings in `type` explain.
bool is_long_sum(Int terms, DType type);

/// Inputs on which all but a few terms of each long sum are zero, and those few are small integers.
/// The first and last terms go first, then those at the borders of blocks, then all the others.
class NeedleInputs {
 public:
  /// About this many terms of a sum are not zero.
  static constexpr Int terms = 4;

  /// `changes` must outlive it. Sums that both graphs share are left out.
  NeedleInputs(const Changes& changes, const Numerics& numerics, DType coarsest,
               std::uint64_t seed);

  /// After this many, each term has had its turn.
  Int rounds() const;
  /// `inputs`, changed for one round.
  std::vector<Tensor> aim(Int round, std::vector<Tensor> inputs) const;
  /// Whether the sums are indeed sparse on `inputs`, but for those that cannot be and that have the
  /// weights and the length that they had. Throws as the interpreter does.
  bool are_sparse(const std::vector<Tensor>& inputs) const;

 private:
  /// One operand of a sum. Its elements form rows, whose terms meet no other row's.
  struct Factor {
    std::size_t side;
    ValueId value;
    Shape rows;              ///< Its shape, with 1 along the rows.
    std::vector<Int> order;  ///< The places of a row, in the order of their turns.
    long double neutral;     ///< What adds nothing to the result.
    Int needles;             ///< In a row.
  };

  std::vector<SteerableGraph> sides_;
  std::vector<Factor> factors_;
  bool reaches_every_sum_ = true;
  Numerics numerics_;
  std::uint64_t seed_;
};

}  // namespace tensorcheck
