#pragma once

// A program changes its behaviour where a value meets a threshold, which drawn inputs seldom hit.

#include <vector>

#include "properties/verify/altered_numbers.h"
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
    bool sweeps;                ///< Its turns go through all entries, so they need no neighbours.
    bool only_altered = false;  ///< It meets only what the rewrite has altered in a constant.
  };
  struct Round {
    Meeting meeting;
    Int turn;
    std::optional<Int> phase;
  };

  void add_meetings(std::size_t side, std::vector<Meeting>& meetings) const;

  void add_rounds(std::vector<Meeting> meetings);
  bool is_altered(std::size_t side, long double number) const;
  /// Among the `entries` that `meeting` picks from, counted as `aim` counts them.
  std::vector<Int> altered_entries(Steering& steering, const Meeting& meeting, Int entries) const;

  std::vector<SteerableGraph> sides_;
  std::vector<AlteredNumbers> altered_;  ///< For each side.
  std::vector<Round> rounds_;
  Numerics numerics_;
  std::uint64_t seed_;
};

}  // namespace tensorcheck
