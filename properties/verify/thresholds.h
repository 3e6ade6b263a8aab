#pragma once

// A program changes its behaviour where a value meets a threshold, which drawn inputs seldom hit.

#include <vector>

#include "properties/verify/steering.h"

namespace tensorcheck {

/// Inputs that put the operands of comparisons, limits, tables and roundings on their thresholds
/// and beside them. Operators that both graphs share are left out.
class ThresholdInputs {
 public:
  /// `changes` must outlive it.
  ThresholdInputs(const Changes& changes, const Numerics& numerics, std::uint64_t seed);

  /// After this many, each element of each constant has met its operand.
  Int rounds() const { return std::ssize(rounds_); }
  /// `inputs`, changed for one round.
  std::vector<Tensor> aim(Int round, std::vector<Tensor> inputs) const;

 private:
  struct Meeting {
    std::size_t side;
    const Node* node;
    std::size_t operand;  ///< The one that is steered.
    Int turns;
    bool sweeps;  ///< Its turns go through all entries, so they need no neighbours.
  };
  struct Round {
    Meeting meeting;
    Int turn;
    std::optional<Int> phase;
  };

  void add_meetings(std::size_t side, std::vector<Meeting>& meetings) const;

  std::vector<SteerableGraph> sides_;
  std::vector<Round> rounds_;
  Numerics numerics_;
  std::uint64_t seed_;
};

}  // namespace tensorcheck
