#pragma once

#include <algorithm>

#include "reference/fast/programs/stored_bounds.h"
#include "reports/result.h"

namespace tensorcheck {

/// How the bounds of a source's tensor and of its rewritten form relate. An element that is
/// unpredictable on either side counts as neither wrong nor judged.
struct Agreement {
  Int wrong = 0;  ///< Elements for which no result is allowed on both sides.
  Int first_wrong = 0;
  std::vector<bool> is_wrong;  ///< For each element; empty while none is.
  Int judged = 0;  ///< Elements whose bounds are narrower than half the tensor's largest value.
  Int newly_unpredictable = 0;
  /// The widest bound, and the largest difference of values, relative to that largest value.
  double blur = 0;
  double gap = 0;

  void add_wrong(Int element, Int elements);
};

/// The tensors must have one type. With `finite`, an element that may be NaN or infinite on either
/// side is left out.
Agreement agreement(const BoundsView& source, const BoundsView& rewritten, bool finite);

/// Whether `Agreement::wrong` counts this element.
bool contradicts(const Bound& source, const Bound& rewritten, DType type, bool finite);

inline double width(const Bound& bound) {
  // The difference of two like infinities is NaN, which std::max passes over.
  return std::max(0.0, bound.high - bound.low);
}
/// The largest finite value that `tensor` predicts, and at least the smallest normal number.
double scale_of(const BoundsView& tensor);

/// One result that `bound` allows: its value, rounded to `type`. An unpredictable one stays so.
Bound settled(const Bound& bound, DType type);
/// The same for each element.
StoredBounds settled(const StoredBounds& bounds, DType type);
/// Leaves each predictable element only its value, as computed in f64.
void keep_values(StoredBounds& bounds);

/// The first wrong element, for a report.
Mismatch mismatch_of(std::string tensor, const BoundsView& source, const BoundsView& rewritten,
                     const Agreement& found);

/// The gap that separates two different formulas from one formula with differently rounded
/// constants. Values are computed in f64, so the second gives a few roundings u times the program's
/// condition number; u^(2/3) leaves room for a condition number of 256 in f32.
/// The constants may have been rounded to `coarsest` in place of `type`.
double largest_rounding_gap(DType type, DType coarsest = DType::f64);

}  // namespace tensorcheck
