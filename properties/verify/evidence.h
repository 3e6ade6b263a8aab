#pragma once

#include "reference/fast/programs/stored_bounds.h"

namespace tensorcheck {

/// What one input showed about an output whose bounds do not contradict each other.
struct Observation {
  bool compared = false;  ///< The source promises something about some element.
  bool nonzero = false;   ///< Not every element is a floating-point zero, infinity or NaN.
  bool apart =
      false;  ///< The values, computed in f64, differ by more than a fraction of a rounding.
  /// They differ somewhere, and a bound there is too wide to say whether that is allowed.
  bool vague = false;
};

/// Each element sums up to `terms` terms, and the loss of one must not go unseen. With `finite`, an
/// element that may be NaN or infinite is left out. `type` is the one that the real programs round
/// to.
Observation observe(const BoundsView& source, const BoundsView& rewritten, bool finite, Int terms,
                    DType type);

/// How much an input can say for a rewrite.
enum class Weight {
  special,  ///< Its special numbers may hide all that the others do.
  general,
  decisive,  ///< If it is not vague, it makes up for others that were.
};

/// What all inputs so far have shown about one output.
class Evidence {
 public:
  void add(const Observation& seen, Weight weight);

  bool compared() const { return compared_; }
  bool has_general_input() const { return general_; }
  bool apart() const { return apart_; }
  bool was_vague() const { return vague_; }
  /// Whether the bounds hid a difference, and no other input was any clearer.
  bool inconclusive() const { return vague_ && !clear_; }

 private:
  bool compared_ = false;
  bool general_ = false;
  bool apart_ = false;
  bool vague_ = false;
  bool clear_ = false;
};

}  // namespace tensorcheck
