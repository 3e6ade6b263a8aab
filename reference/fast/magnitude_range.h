#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/fast/outlier.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck::fast {

/// What one pass learns about some numbers.
struct MagnitudeRange {
  bool finite = true;
  // These are over the finite ones that are not zero; with none, they are 0, infinity and infinity.
  double largest = 0;  ///< Magnitude.
  double least = 0;
  double grid = 0;  ///< The largest power of two that divides each.

  bool integers() const { return finite && grid >= 1; }
  bool has_outliers() const {
    return !finite || largest > ordinary_range || least < 1 / ordinary_range;
  }
  bool operator==(const MagnitudeRange&) const = default;
};

MagnitudeRange magnitude_range(std::span<const float> numbers);

/// Scans the elements of a tensor part by part, as while they are drawn and still in the
/// cache.
class MagnitudeScanner {
 public:
  explicit MagnitudeScanner(DType dtype);

  /// The next elements, as floats.
  void add(std::span<const float> numbers);

  MagnitudeRange magnitude_range() const;
  /// The ascending offsets of NaN, infinities, subnormals of the type, and other numbers that are
  /// neither zero nor within `ordinary_range` of 1.
  const std::vector<Int>& outliers() const { return outliers_; }
  /// A number below this magnitude is one of those, or zero.
  float least_ordinary() const { return least_ordinary_; }

  /// The bits of magnitudes, which are ordered as the floats are.
  struct Extremes {
    std::int32_t most;
    std::int32_t largest;
    std::int32_t least;
    std::int32_t grid;
  };

 private:
  float least_ordinary_;
  Int count_ = 0;
  Extremes extremes_;
  std::vector<Int> outliers_;
};

}  // namespace tensorcheck::fast
