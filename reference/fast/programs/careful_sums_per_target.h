// The sums of a product in which some factor is not finite, where the naive kernels take each term
// through `Sum::add_with_care`. Included once for each target.

#if defined(TENSORCHECK_CAREFUL_SUMS_PER_TARGET) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSORCHECK_CAREFUL_SUMS_PER_TARGET
#undef TENSORCHECK_CAREFUL_SUMS_PER_TARGET
#else
#define TENSORCHECK_CAREFUL_SUMS_PER_TARGET
#endif

#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/fast/programs/product_plan.h"
#include "reference/fast/programs/sum_per_target.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {

/// Whether its product with a number other than zero goes to `Sums::special`.
HWY_INLINE Truths is_wild(const Bounds& x) {
  return x.unpredictable | (x.magnitude() == all(infinity));
}

/// What some of the factors of a sum have among them.
struct Oddities {
  Truths inexact;  ///< Anything but one finite number.
  Truths only_nan;
  Truths unpredictable;
  /// No finite number, numbers whose products may overflow an f64, or no finite value among finite
  /// numbers.
  Truths extreme;

  static HWY_INLINE Oddities nothing() {
    return {all_if(false), all_if(false), all_if(false), all_if(false)};
  }
  HWY_INLINE void add(const Bounds& x, Truths counts) {
    const Numbers huge = all(0x1p400);
    const Truths exact = x.definite() & (x.low == x.value) & is_finite(x.value);
    const Truths moderate = (x.low < huge) & (x.high > negated(huge)) &
                            (is_wild(x) | ((x.magnitude() < huge) & (absolute(x.value) < huge)));
    inexact = inexact | (counts & !exact);
    only_nan = only_nan | (counts & x.nan & !x.has_numbers());
    unpredictable = unpredictable | (counts & x.unpredictable);
    extreme = extreme | (counts & !moderate);
  }
};

class CarefulSums {
 public:
  /// `plan` must outlive it.
  explicit CarefulSums(const ProductPlan& plan)
      : plan_(&plan),
        x_(plan.x.stretch()),
        w_(plan.w.stretch()),
        columns_(plan.batches * plan.groups * plan.columns) {
    const Int terms = plan.taps * plan.depth;
    for (Int matrix = 0; matrix < plan.batches * plan.groups; ++matrix) {
      for (Int j = 0; j < plan.columns; j += lanes) {
        Oddities found = Oddities::nothing();
        for (Int k = 0; k < terms; ++k)
          found.add(load(w_, (matrix * terms + k) * plan.columns + j), all_if(true));
        const Int at = matrix * plan.columns + j;
        store(ones_where(found.inexact), columns_.value() + at);
        store(ones_where(found.only_nan), columns_.low() + at);
        store(ones_where(found.unpredictable), columns_.high() + at);
        store(ones_where(found.extreme), columns_.flags() + at);
      }
    }
  }

  /// Must come before the following are asked about `line`.
  void begin(const OutputLine& line) {
    wild_terms_.clear();
    if (plan_->depthwise) return;
    Oddities found = Oddities::nothing();
    for (Int tap = 0; tap < plan_->taps; ++tap) {
      for (Int k = 0; k < plan_->depth && line.offsets[tap] >= 0; k += lanes) {
        const Truths inside = first_lanes(plan_->depth - k);
        Bounds x = load(x_, plan_->x_place(line, 0, tap, k));
        found.add(x, inside);
        if (wild_terms_.size() == most_wild_terms || none(inside & is_wild(x))) continue;
        wild_terms_.push_back({tap, k + hn::FindFirstTrue(Doubles(), inside & is_wild(x))});
      }
    }
    row_ = {all_if(!none(found.inexact)), all_if(!none(found.only_nan)),
            all_if(!none(found.unpredictable)), all_if(!none(found.extreme))};
  }

  HWY_INLINE Oddities of_x(const OutputLine& line, Int column) const {
    if (!plan_->depthwise) return row_;
    Oddities found = Oddities::nothing();
    for (Int tap = 0; tap < plan_->taps; ++tap) {
      if (line.offsets[tap] >= 0)
        found.add(load(x_, plan_->x_place(line, column, tap, 0)), all_if(true));
    }
    return found;
  }

  /// Of all taps, in the padding or not.
  HWY_INLINE Oddities of_w(const OutputLine& line, Int column) const {
    const Int at = plan_->matrix_of(line) * plan_->columns + column;
    return {!is_zero(load(columns_.value() + at)), !is_zero(load(columns_.low() + at)),
            !is_zero(load(columns_.high() + at)), !is_zero(load(columns_.flags() + at))};
  }

  /// Whether the first few terms of a wild x already allow every number and NaN.
  HWY_NOINLINE Truths allow_all(const OutputLine& line, Int column) const {
    Sums sums = Sums::empty();
    Truths found = all_if(false);
    for (const auto& [tap, k] : wild_terms_) {
      sums.add(term(line, column, tap, k));
      found = sums.special.nan & (sums.special.low == all(-infinity)) &
              (sums.special.high == all(infinity));
      if (each(found)) break;
    }
    return found;
  }

  HWY_NOINLINE void add_terms(const OutputLine& line, Int column, Sums& to) const {
    Sums sums = Sums::empty();
    for (Int tap = 0; tap < plan_->taps; ++tap) {
      for (Int k = 0; k < plan_->depth && line.offsets[tap] >= 0; ++k)
        sums.add(term(line, column, tap, k));
    }
    to = sums;
  }

 private:
  struct Term {
    Int tap;
    Int k;
  };
  static constexpr std::size_t most_wild_terms = 16;

  static HWY_INLINE Numbers ones_where(Truths truths) { return hn::IfThenElseZero(truths, all(1)); }

  HWY_INLINE Bounds term(const OutputLine& line, Int column, Int tap, Int k) const {
    const Int i = plan_->x_place(line, column, tap, k);
    return fusable_product(plan_->depthwise ? load(x_, i) : all(x_[i]),
                           load(w_, plan_->w_place(line, column, tap, k)));
  }

  Oddities row_ = Oddities::nothing();
  const ProductPlan* plan_;
  Stretch x_;
  Stretch w_;
  Scratch columns_;  ///< Each plane has one of the oddities of w.
  std::vector<Term> wild_terms_;
};

}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#endif
