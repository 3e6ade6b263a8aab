#pragma once

// The sums of products of a `ProductPlan`. Unlike a GEMM, this adds the terms of each in their
// order and fuses nothing, which is what makes them those of the naive kernels.

#include "reference/fast/programs/product_plan.h"

namespace tensorcheck::fast {

/// What `Factor` knows of a tensor.
struct ScannedFactor {
  ScannedFactor() = default;
  /// `bounds` must be dense.
  explicit ScannedFactor(const PackedBounds& bounds);

  Plane radii;  ///< Empty when every ordinary element is definite.
  bool finite = true;
  double grid = infinity;
};

/// What is added for factors x and w with the radii dx and dw.
enum class Summand {
  product,
  magnitude,  ///< With dx in the place of x, this is the next where dw is 0.
  radius,     ///< |x| dw + dx (|w| + dw).
};

/// One panel of columns, for all rows.
struct PanelWork {
  const ProductPlan* plan;
  const Int* offsets;
  Int rows;
  const double* zeros;
  const double* x;
  const double* dx;
  const double* w;
  const double* dw;
  double* sums;
  Int sums_stride;
};

/// Takes the factors for finite, so the sums of other elements mean nothing.
class OrderedSums {
 public:
  /// Rows come in multiples of this.
  static constexpr Int band_rows = 4;
  static constexpr Int most_rows = 12 * band_rows;

  /// The arguments must outlive it.
  OrderedSums(const ProductPlan& plan, const ScannedFactor& x, const ScannedFactor& w);

  struct Rows {
    Int batch;
    const Int* offsets;  ///< `ProductPlan::find_taps` for each.
    Int count;
  };

  void compute(const Rows& rows);
  /// The values alone, with the elements of `x` in the place of the plan's.
  void sum_values(const Rows& rows, const double* x, const Plane& sums) const;
  Plane room_for_sums() const;

  /// Where the columns of one of those rows begin in the following.
  Int place(Int row, Int group) const { return (row * plan_->groups + group) * width_; }
  const double* values() const { return values_.data(); }
  const double* magnitudes() const { return magnitudes_.data(); }
  /// Null if they are all zero.
  const double* radii() const { return radii_.data(); }

 private:
  Plane in_panels(const double* weights) const;
  template <Summand Added>
  void add(const Rows& rows, const double* x, const Plane& w, const Plane& sums) const;

  const ProductPlan* plan_;
  const double* x_radii_;
  Int panel_columns_;
  Int width_;  ///< The columns, filled up to whole panels.
  Plane w_values_;
  Plane w_radii_;
  std::vector<double> zeros_;
  Plane values_;
  Plane magnitudes_;
  Plane radii_;
};

}  // namespace tensorcheck::fast
