// Convolutions and matrix products, with one output in each lane.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "reference/fast/programs/ordered_sums.h"
#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/programs/product_lanes.cpp"
#include <hwy/foreach_target.h>

#include "reference/fast/programs/careful_sums_per_target.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {
namespace {

class Multiplication {
 public:
  Multiplication(const Application& step, const ProductPlan& plan)
      : plan_(&plan),
        x_(plan.x),
        w_(plan.w),
        ordered_(plan, x_, w_),
        totals_(step),
        width_(plan.groups * plan.columns),
        block_rows_(std::min(plan.rows, OrderedSums::most_rows)),
        offsets_(OrderedSums::most_rows * plan.taps, -1),
        results_(block_rows_ * width_) {
    if (plan.bias) bias_.emplace(*plan.bias, block_rows_ * width_);
    if (!x_.finite || !w_.finite) careful_.emplace(plan);
  }

  std::shared_ptr<const Planes> run() {
    const ProductPlan& plan = *plan_;
    auto planes = std::make_shared<Planes>(plan.batches * plan.rows * width_);
    for (Int batch = 0; batch < plan.batches; ++batch) {
      for (Int row = 0; row < plan.rows; row += block_rows_) {
        const Int rows = std::min(block_rows_, plan.rows - row);
        compute_block(batch, batch * plan.rows + row, rows);
        planes->append(results_.stretch(), rows * width_);
      }
    }
    return planes;
  }

 private:
  /// `OrderedSums` takes the padding for zeros, which give NaN where |w| + dw overflows an f64.
  HWY_NOINLINE Numbers radius_without_padding(const OutputLine& line, Int column) const {
    const ProductPlan& plan = *plan_;
    Numbers radius = all(0);
    for (Int tap = 0; tap < plan.taps; ++tap) {
      for (Int k = 0; k < plan.depth && line.offsets[tap] >= 0; ++k) {
        const Int i = plan.x_place(line, column, tap, k);
        const Int j = plan.w_place(line, column, tap, k);
        const auto of_x = [&](const double* x) HWY_ATTR {
          return x == nullptr ? all(0) : plan.depthwise ? load(x + i) : all(x[i]);
        };
        const Numbers dw = w_.radii.data() == nullptr ? all(0) : load(w_.radii.data() + j);
        radius = radius + product_radius(of_x(plan.x.stretch().value), of_x(x_.radii.data()),
                                         load(plan.w.stretch().value + j), dw);
      }
    }
    return radius;
  }

  HWY_INLINE Sums ordinary_sums(const OutputLine& line, Int column) {
    if (!std::exchange(has_ordered_sums_, true))
      ordered_.compute({line.batch, offsets_.data(), rows_});
    const Int at = ordered_.place(line.row, line.group) + column;
    Sums sums = Sums::empty();
    sums.value = load(ordered_.values() + at);
    sums.magnitude = load(ordered_.magnitudes() + at);
    if (ordered_.radii() != nullptr) sums.radius = load(ordered_.radii() + at);
    if (line.taps < plan_->taps && !none(is_nan(sums.radius)))
      sums.radius = radius_without_padding(line, column);
    sums.terms = all(static_cast<double>(line.taps * plan_->depth));
    if (line.taps > 0) sums.grid = all(x_.grid * w_.grid);
    return sums;
  }

  /// The values of the tame elements of x and of the wild ones, each summed without the others.
  void sum_apart(Int batch) {
    if (apart_[0].data() == nullptr) {
      const Stretch x = plan_->x.stretch();
      const Int count = plan_->x.size();
      apart_ = {Plane(count), Plane(count)};
      sums_apart_ = {ordered_.room_for_sums(), ordered_.room_for_sums()};
      for (Int i = 0; i < count; i += lanes) {
        Bounds element = load(x, i);
        store(hn::IfThenZeroElse(is_wild(element), element.value), apart_[0].data() + i);
        store(hn::IfThenElseZero(is_wild(element), element.value), apart_[1].data() + i);
      }
    }
    for (const int part : {0, 1})
      ordered_.sum_values({batch, offsets_.data(), rows_}, apart_[part].data(), sums_apart_[part]);
  }

  /// What `CarefulSums::add_terms` gives, as far as the total rests on it.
  HWY_INLINE Sums odd_sums(const OutputLine& line, Int column) {
    Oddities x = careful_->of_x(line, column);
    Oddities w = careful_->of_w(line, column);
    const Truths beyond = !first_lanes(plan_->columns - column);
    // A term without numbers leaves none, whatever the others are.
    if ((w_.finite || line.taps == plan_->taps) && each(beyond | x.only_nan | w.only_nan)) {
      Sums sums = Sums::empty();
      sums.special = exactly(all(std::nan("")));
      sums.special.unpredictable = x.unpredictable | w.unpredictable;
      return sums;
    }
    const bool moderate = each(beyond | !(x.extreme | w.extreme));
    // Care changes nothing for a product of exact numbers that f64 can hold.
    if (moderate && each(beyond | !(x.inexact | w.inexact))) return ordinary_sums(line, column);
    // Once every number is allowed, only a term that has no finite one takes any away.
    if (moderate && w_.finite && each(beyond | careful_->allow_all(line, column))) {
      if (!std::exchange(has_sums_apart_, true)) sum_apart(line.batch);
      const Int at = ordered_.place(line.row, line.group) + column;
      Sums sums = Sums::empty();
      sums.value = load(sums_apart_[0].data() + at);
      sums.special = anything(load(sums_apart_[1].data() + at));
      sums.special.unpredictable = x.unpredictable;
      return sums;
    }
    Sums sums = Sums::empty();
    careful_->add_terms(line, column, sums);
    if (line.taps > 0) sums.grid = hn::Min(sums.grid, all(x_.grid * w_.grid));
    return sums;
  }

  template <bool Finite>
  HWY_NOINLINE void compute_line(const OutputLine& line, const Stretch& bias) {
    const bool may_be_nan =
        (plan_->spreads_nan && !x_.finite) || (!w_.finite && line.taps < plan_->taps);
    if (!Finite) careful_->begin(line);
    const Int first = line.row * width_ + line.group * plan_->columns;
    for (Int j = 0; j < plan_->columns; j += lanes) {
      Sums sums = Finite ? ordinary_sums(line, j) : odd_sums(line, j);
      if (bias_) sums.add(load(bias, first + j));
      if (!Finite) sums.special.nan = sums.special.nan | all_if(may_be_nan);
      // The next line writes over the lanes that are too many.
      store(totals_.of(sums), results_, first + j);
    }
  }

  void compute_block(Int batch, Int first, Int rows) {
    const Int taps = plan_->taps;
    rows_ = rows;
    has_ordered_sums_ = has_sums_apart_ = false;
    plan_->find_taps(first, rows, offsets_.data());
    const Stretch bias = bias_ ? bias_->read(first * width_, rows * width_) : Stretch();
    for (Int row = 0; row < rows; ++row) {
      const Int* const offsets = &offsets_[row * taps];
      const Int inside = taps - std::count(offsets, offsets + taps, -1);
      for (Int group = 0; group < plan_->groups; ++group) {
        const OutputLine line{batch, row, group, offsets, inside};
        careful_ ? compute_line<false>(line, bias) : compute_line<true>(line, bias);
      }
    }
  }

  std::optional<CarefulSums> careful_;  ///< Empty where both factors are finite.
  const ProductPlan* plan_;
  ScannedFactor x_;
  ScannedFactor w_;
  OrderedSums ordered_;
  Totals totals_;
  Int width_;
  Int block_rows_;
  std::optional<StretchReader> bias_;
  std::array<Plane, 2> apart_;
  // Of the block of rows that is being computed.
  Int rows_ = 0;
  bool has_ordered_sums_ = false;
  bool has_sums_apart_ = false;
  std::array<Plane, 2> sums_apart_;
  std::vector<Int> offsets_;
  Scratch results_;
};

std::shared_ptr<const Planes> multiply(const Application& step, const ProductPlan& plan) {
  return Multiplication(step, plan).run();
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {

PackedBounds multiplied(const Application& step) {
  return product_result(step, TENSORCHECK_DISPATCH(lanewise::multiply)(step, plan_of(step)));
}

}  // namespace tensorcheck::fast
#endif
