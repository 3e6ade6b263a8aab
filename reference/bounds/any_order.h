#pragma once

#include "reference/bounds/real.h"
#include "reference/bounds/sum.h"

namespace tensorcheck {

/// A value of a formula made of products and sums, whose factors a kernel may multiply in any
/// order, take out of a sum or into it, and divide by where they are reciprocals.
class AnyOrder {
 public:
  explicit AnyOrder(const Real& factor);

  /// Unpredictable where some order may overflow.
  Bound bound() const;

  AnyOrder operator-() const;
  AnyOrder operator*(const AnyOrder& other) const;

 private:
  friend class AnyOrderSum;

  Real real_;
  double reach_;  ///< No partial product or sum is larger, and it is 1 at least.
  double mass_;   ///< The sum of the magnitudes of its terms, when it is multiplied out.
  /// The roundings that a sum has been spared because it is exact, until a factor is taken into it.
  Int spared_ = 0;
};

class AnyOrderSum {
 public:
  explicit AnyOrderSum(const Arithmetic& arithmetic) : arithmetic_(&arithmetic), sum_(arithmetic) {}

  AnyOrderSum& add(const AnyOrder& term);
  AnyOrder total() const;

 private:
  const Arithmetic* arithmetic_;
  Sum sum_;
  double reach_ = 0;
  double mass_ = 0;
};

}  // namespace tensorcheck
