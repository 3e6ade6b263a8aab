#pragma once

// The inner form of reference/kernels/polynomial.h. Its magnitudes, reaches and roundoffs are no
// larger than those of the reference, and its grids no finer, so it settles to no more error.

#include <optional>

#include "reference/fast/inner/inner.h"
#include "reference/kernels/polynomial.h"

namespace tensorcheck::fast {

struct InnerTerms {
  Numbers magnitude;
  Numbers reach;
  Numbers grid;
  Numbers roundoff;
  Grouping grouping;  ///< What all elements have in common; its own terms are empty.
};

/// A value of a graph. With terms, its ends leave their roundings out.
struct InnerValue {
  Inner ends;
  std::optional<InnerTerms> terms;

  /// With `move` of each of its arrays.
  template <class Move>
  InnerValue moved_by(const Move& move) const {
    if (!terms) return {ends.each_end(move)};
    return {ends.each_end(move),
            {{move(terms->magnitude), move(terms->reach), move(terms->grid), move(terms->roundoff),
              terms->grouping}}};
  }
};

/// The functions after these two take values that have been `opened`.
InnerValue opened(InnerValue x);
Inner settled(const InnerValue& x);

void allow_rounding(InnerValue& x, DType type);
void allow_scaling(InnerValue& x);
void allow_running_mean(InnerValue& mean, Int count);

InnerValue sum_of(const InnerValue& a, const InnerValue& b);
InnerValue product_of(const InnerValue& a, const InnerValue& b);
InnerValue reciprocal_of(const Inner& x);
InnerValue chosen(const Inner& condition, const InnerValue& if_true, const InnerValue& if_false);
InnerValue total_of(const InnerValue& x, const Shape& kept);

/// The roundoff of adding so many terms that are not zero, in a sum with this grouping.
class AddingRoundoff {
 public:
  explicit AddingRoundoff(const Grouping& sums)
      : each_(greater(sums.accumulator_roundoff, f32_roundoff)),
        spared_(sums.accumulator_roundoff > 0 ? 0 : 1) {}

  double operator()(double terms) const { return greater(terms - spared_, 0) * each_; }

 private:
  double each_;
  double spared_;
};

/// As `online_softmax`.
InnerValue online_weights(const Inner& scores, Int axis, bool weighs_a_sum);

}  // namespace tensorcheck::fast
