#include "reference/fast/programs/ordered_sums.h"

#include <algorithm>

#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/programs/ordered_sums.cpp"
#include <hwy/foreach_target.h>

#include "reference/fast/programs/sum_per_target.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {
namespace {

constexpr int panel_vectors = 2;
constexpr int band_rows = OrderedSums::band_rows;

Int panel_columns() { return panel_vectors * lanes; }

void scan(const Stretch& elements, Int count, ScannedFactor& factor) {
  Numbers grid = all(infinity);
  Truths irregular = all_if(false);
  for (Int i = 0; i < count; i += lanes) {
    Bounds x = load(elements, i);
    const Truths inside = first_lanes(count - i);
    const Truths ordinary = inside & x.finite() & is_finite(x.value);
    irregular = irregular | (inside & !ordinary);
    grid = hn::Min(grid, pick(ordinary, grid_of(x.value), all(infinity)));
    if (elements.low == nullptr) continue;
    const Numbers radius = hn::IfThenElseZero(ordinary, hn::Max(x.high - x.value, x.value - x.low));
    if (factor.radii.data() == nullptr) {
      if (each(is_zero(radius))) continue;
      factor.radii = Plane(count);
      std::fill_n(factor.radii.data(), i, 0);
    }
    store(radius, factor.radii.data() + i);
  }
  factor.finite = none(irregular);
  double grids[lanes];
  store(grid, grids);
  factor.grid = std::ranges::min(grids);
}

template <bool Depthwise>
HWY_INLINE Numbers factor_at(const double* x, Int k, int vector) {
  return Depthwise ? load(x + vector * lanes) : all(x[k]);
}

template <Summand Added, bool Depthwise>
HWY_INLINE void add_band(const PanelWork& work, Int first) {
  const Int taps = work.plan->taps;
  const Int depth = Depthwise ? 1 : work.plan->depth;
  Numbers sums[band_rows][panel_vectors];
#pragma GCC unroll 8
  for (int i = 0; i < band_rows * panel_vectors; ++i)
    sums[i / panel_vectors][i % panel_vectors] = all(0);
  for (Int tap = 0, term = 0; tap < taps; ++tap) {
    // Adding zero for the padding changes no sum.
    const double* x[band_rows];
    const double* dx[band_rows];
#pragma GCC unroll 4
    for (int i = 0; i < band_rows; ++i) {
      const Int offset = work.offsets[(first + i) * taps + tap];
      x[i] = offset < 0 ? work.zeros : work.x + offset;
      dx[i] = offset < 0 || work.dx == nullptr ? work.zeros : work.dx + offset;
    }
    for (Int k = 0; k < depth; ++k, term += panel_vectors * lanes) {
#pragma GCC unroll 8
      for (int n = 0; n < band_rows * panel_vectors; ++n) {
        const int i = n / panel_vectors;
        const int v = n % panel_vectors;
        const Numbers a = factor_at<Depthwise>(x[i], k, v);
        const Numbers b = load(work.w + term + v * lanes);
        if constexpr (Added == Summand::product) {
          sums[i][v] = sums[i][v] + a * b;
        } else if constexpr (Added == Summand::magnitude) {
          sums[i][v] = sums[i][v] + absolute(a) * absolute(b);
        } else {
          const Numbers da = factor_at<Depthwise>(dx[i], k, v);
          const Numbers db = load(work.dw + term + v * lanes);
          sums[i][v] = sums[i][v] + product_radius(a, da, b, db);
        }
      }
    }
  }
#pragma GCC unroll 8
  for (int n = 0; n < band_rows * panel_vectors; ++n) {
    const int i = n / panel_vectors;
    const int v = n % panel_vectors;
    store(sums[i][v], work.sums + (first + i) * work.sums_stride + v * lanes);
  }
}

template <Summand Added>
void add_panel(const PanelWork& work) {
  for (Int first = 0; first < work.rows; first += band_rows)
    work.plan->depthwise ? add_band<Added, true>(work, first) : add_band<Added, false>(work, first);
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {

ScannedFactor::ScannedFactor(const PackedBounds& bounds) {
  TENSORCHECK_DISPATCH(lanewise::scan)(bounds.stretch(), bounds.size(), *this);
}

OrderedSums::OrderedSums(const ProductPlan& plan, const ScannedFactor& x, const ScannedFactor& w)
    : plan_(&plan),
      x_radii_(x.radii.data()),
      panel_columns_(TENSORCHECK_DISPATCH(lanewise::panel_columns)()),
      width_((plan.columns + panel_columns_ - 1) / panel_columns_ * panel_columns_),
      w_values_(in_panels(plan.w.stretch().value)),
      zeros_(std::max(plan.depth, panel_columns_)),
      values_(room_for_sums()),
      magnitudes_(room_for_sums()) {
  if (w.radii.data() != nullptr) w_radii_ = in_panels(w.radii.data());
  if (x_radii_ != nullptr || w.radii.data() != nullptr) radii_ = room_for_sums();
}

/// [batches, groups, panels, taps, depth, columns of a panel].
Plane OrderedSums::in_panels(const double* weights) const {
  const Int terms = plan_->taps * plan_->depth;
  const Int matrices = plan_->batches * plan_->groups;
  Plane panels(matrices * terms * width_);
  for (Int matrix = 0; matrix < matrices; ++matrix) {
    for (Int k = 0; k < terms; ++k, weights += plan_->columns) {
      for (Int first = 0; first < width_; first += panel_columns_) {
        double* const to = panels.data() + (matrix * width_ + first) * terms + k * panel_columns_;
        for (Int j = 0; j < panel_columns_; ++j)
          to[j] = first + j < plan_->columns ? weights[first + j] : 0;
      }
    }
  }
  return panels;
}

Plane OrderedSums::room_for_sums() const {
  return Plane(place(std::min(most_rows, plan_->rows + band_rows), 0));
}

template <Summand Added>
void OrderedSums::add(const Rows& rows, const double* x, const Plane& w, const Plane& sums) const {
  const ProductPlan& plan = *plan_;
  const bool has_radii = Added == Summand::radius;
  for (Int group = 0; group < plan.groups; ++group) {
    for (Int first = 0; first < width_; first += panel_columns_) {
      const Int channel = plan.depthwise ? first : group * plan.depth;
      const Int panel =
          ((rows.batch * plan.groups + group) * width_ + first) * plan.taps * plan.depth;
      const PanelWork work{.plan = plan_,
                           .offsets = rows.offsets,
                           .rows = rows.count,
                           .zeros = zeros_.data(),
                           .x = x + channel,
                           .dx = has_radii && x_radii_ != nullptr ? x_radii_ + channel : nullptr,
                           .w = w.data() + panel,
                           .dw = has_radii ? w_radii_.data() + panel : nullptr,
                           .sums = sums.data() + place(0, group) + first,
                           .sums_stride = place(1, 0)};
      TENSORCHECK_DISPATCH(lanewise::add_panel<Added>)(work);
    }
  }
}

void OrderedSums::sum_values(const Rows& rows, const double* x, const Plane& sums) const {
  add<Summand::product>(rows, x, w_values_, sums);
}

void OrderedSums::compute(const Rows& rows) {
  const double* const x = plan_->x.stretch().value;
  sum_values(rows, x, values_);
  add<Summand::magnitude>(rows, x, w_values_, magnitudes_);
  if (w_radii_.data() != nullptr) {
    add<Summand::radius>(rows, x, w_values_, radii_);
  } else if (x_radii_ != nullptr) {
    add<Summand::magnitude>(rows, x_radii_, w_values_, radii_);
  }
}

}  // namespace tensorcheck::fast
#endif
