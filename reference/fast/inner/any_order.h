#pragma once

// The inner form of reference/bounds/any_order.h. Its masses and reaches are no larger than those
// of the reference, and it spares no roundings, so it allows no more.

#include <utility>

#include "reference/fast/inner/inner.h"

namespace tensorcheck::fast {

class InnerAnyOrder {
 public:
  explicit InnerAnyOrder(const Inner& factor);

  const Shape& shape() const { return ends_.shape(); }
  /// Unpredictable where some order may overflow.
  Inner bound() const;
  /// With `move` of each of its arrays, which may pad with zeros.
  template <class Move>
  InnerAnyOrder moved_by(const Move& move) const {
    return {ends_.each_end(move), move(reach_), move(mass_)};
  }

  InnerAnyOrder operator-() const { return {-ends_, reach_, mass_}; }
  InnerAnyOrder operator*(const InnerAnyOrder& other) const;
  /// One of the additions of an `AnyOrderSum`, so a sum that is multiplied or bounded must have
  /// just the terms of the reference's, and any zeros.
  InnerAnyOrder operator+(const InnerAnyOrder& other) const;
  /// As an `AnyOrderSum` for each element of `kept`, which has `terms` that are not padding.
  InnerAnyOrder total(const Shape& kept, const Numbers& terms) const;
  InnerAnyOrder total(const Shape& kept) const;

 private:
  InnerAnyOrder(Inner ends, Numbers reach, Numbers mass)
      : ends_(std::move(ends)), reach_(std::move(reach)), mass_(std::move(mass)) {}

  InnerAnyOrder with_total(Inner sums) const;

  Inner ends_;
  Numbers reach_;
  Numbers mass_;
};

/// The reciprocals of counts, as factors.
inline InnerAnyOrder one_over(const Numbers& counts, const Arithmetic& arithmetic) {
  return InnerAnyOrder(1 / Inner(counts, arithmetic));
}

/// What one result may lose when it underflows.
inline double underflow_error(const Arithmetic& arithmetic) {
  return arithmetic.numerics().subnormals == Subnormals::kept ? ulp(0, DType::f32) : f32_min_normal;
}

}  // namespace tensorcheck::fast
