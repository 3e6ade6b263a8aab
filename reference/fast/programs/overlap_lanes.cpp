#include <algorithm>
#include <optional>

#include "reference/fast/programs/overlap.h"
#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/programs/overlap_lanes.cpp"
#include <hwy/foreach_target.h>

#include "reference/fast/programs/lanes_per_target.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {
namespace {

double largest_lane(Numbers numbers) {
  double each_lane[lanes];
  store(numbers, each_lane);
  return std::ranges::max(each_lane);
}

HWY_INLINE Int count_of(Truths truths) {
  return static_cast<Int>(hn::CountTrue(Doubles(), truths));
}
HWY_INLINE Numbers width(const Bounds& x) { return larger(all(0), x.high - x.low); }

double largest_value(const Stretch& elements, Int count) {
  Numbers largest = all(0);
  for (Int i = 0; i < count; i += lanes) {
    Bounds x = load(elements, i);
    const Truths counts = first_lanes(count - i) & is_finite(x.value) & !x.unpredictable;
    largest = hn::Max(largest, hn::IfThenElseZero(counts, absolute(x.value)));
  }
  return largest_lane(largest);
}

std::optional<Overlap> overlap(const Stretch& first, const Stretch& second, Int count, bool finite,
                               double width_limit) {
  Overlap found;
  Numbers widest = all(0);
  Numbers furthest = all(0);
  for (Int i = 0; i < count; i += lanes) {
    Bounds a = load(first, i);
    Bounds b = load(second, i);
    const Truths predicted = first_lanes(count - i) & !a.unpredictable;
    found.newly_unpredictable += count_of(predicted & b.unpredictable);
    const Truths compared =
        predicted & (!b.unpredictable) & (all_if(!finite) | (a.finite() & b.finite()));
    const Truths share_a_number =
        a.has_numbers() & b.has_numbers() & (b.low <= a.high) & (a.low <= b.high);
    if (!none(compared & !(share_a_number | (a.nan & b.nan)))) return std::nullopt;
    const Numbers wider = hn::Max(width(a), width(b));
    found.narrow += count_of(compared & (wider < all(width_limit)));
    widest = hn::Max(widest, hn::IfThenElseZero(compared, wider));
    const Truths have_values = compared & is_finite(a.value) & is_finite(b.value);
    furthest = hn::Max(furthest, hn::IfThenElseZero(have_values, absolute(a.value - b.value)));
  }
  found.widest = largest_lane(widest);
  found.furthest = largest_lane(furthest);
  return found;
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {

double largest_value(const Stretch& elements, Int count) {
  return TENSORCHECK_DISPATCH(lanewise::largest_value)(elements, count);
}

std::optional<Overlap> overlap(const Stretch& first, const Stretch& second, Int count, bool finite,
                               double width_limit) {
  return TENSORCHECK_DISPATCH(lanewise::overlap)(first, second, count, finite, width_limit);
}

}  // namespace tensorcheck::fast
#endif
