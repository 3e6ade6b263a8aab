#include "reference/fast/inner/any_order.h"

#include <cmath>

#include "reference/fast/inner/conversion.h"
#include "reference/fast/inner/kernels.h"
#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {

InnerAnyOrder::InnerAnyOrder(const Inner& factor)
    : ends_(factor), reach_(factor.shape()), mass_(factor.shape()) {
  for_each_index(
      factor.size(), [ends = factor.view(), reach = reach_.data(), mass = mass_.data()](Int i) {
        // The plain NaN says nothing of the numbers that are allowed beside it.
        const double size = greater(std::abs(ends.low[i]), greater(std::abs(ends.high[i]), 0));
        mass[i] = size;
        reach[i] = is_unpredictable(ends.low[i]) ? infinity : greater(size, 1);
      });
}

Inner InnerAnyOrder::bound() const {
  return tabulated_like(ends_, [ends = ends_.view(), reach = reach_.data()](Int i) {
    const Ends own = ends[i];
    const bool overflows = usable_share * reach[i] > f32_max / 2;
    return Ends{overflows ? unpredictable_end : own.low, overflows ? unpredictable_end : own.high};
  });
}

InnerAnyOrder InnerAnyOrder::operator*(const InnerAnyOrder& other) const {
  const Inner product = ends_ * other.ends_;
  InnerAnyOrder y(product.blank(product.shape()), Numbers(product.shape()),
                  Numbers(product.shape()));
  for_each_broadcast(
      y.shape(), shape(), other.shape(),
      [ends = product.view(), reach_a = reach_.data(), reach_b = other.reach_.data(),
       mass_a = mass_.data(), mass_b = other.mass_.data(), to = y.ends_.writer(),
       reaches = y.reach_.data(), masses = y.mass_.data(),
       underflow = underflow_error(product.arithmetic())](Int i, Int a, Int b) {
        const Ends own = ends[i];
        const double reach = reach_a[a] * reach_b[b];
        const double mass = mass_a[a] * mass_b[b];
        const double reordering = own.is_wide() ? 2 * f32_roundoff * mass : 0;
        const bool may_underflow =
            own.is_wide() |
            ((own.low != 0) & (std::abs(own.low) < usable_share * f32_min_normal * reach));
        to.set(i, widened(own, reordering + (may_underflow ? reach * underflow : 0)));
        reaches[i] = reach;
        masses[i] = mass;
      });
  return y;
}

/// Each of n - 1 additions takes u times the magnitudes of its operands, which comes to less than
/// gamma(n) times those of all terms. If the whole sum is exact, so is each part of it.
InnerAnyOrder InnerAnyOrder::operator+(const InnerAnyOrder& other) const {
  const Shape both = broadcast_shape(shape(), other.shape());
  InnerAnyOrder y(ends_.blank(both), Numbers(both), Numbers(both));
  for_each_broadcast(both, shape(), other.shape(),
                     [p = ends_.view(), q = other.ends_.view(), reach_a = reach_.data(),
                      reach_b = other.reach_.data(), mass_a = mass_.data(),
                      mass_b = other.mass_.data(), to = y.ends_.writer(), reaches = y.reach_.data(),
                      masses = y.mass_.data()](Int i, Int a, Int b) {
                       const Ends sum{p.low[a] + q.low[b], p.high[a] + q.high[b]};
                       const double nearest = static_cast<float>(sum.low);
                       const bool rounds = (sum.is_wide() | (nearest != sum.low)) &
                                           (p.low[a] != 0) & (q.low[b] != 0) & is_finite(sum.low);
                       const double error =
                           f32_roundoff * (std::abs(p.low[a]) + std::abs(q.low[b]));
                       to.set(i, widened(sum, rounds ? error : 0));
                       reaches[i] = reach_a[a] + reach_b[b];
                       masses[i] = mass_a[a] + mass_b[b];
                     });
  y.ends_ = flushed(y.ends_, DType::f32);
  return y;
}

InnerAnyOrder InnerAnyOrder::with_total(Inner sums) const {
  const Shape kept = sums.shape();
  return {std::move(sums), folded<Plus>(reach_, kept), folded<Plus>(mass_, kept)};
}

InnerAnyOrder InnerAnyOrder::total(const Shape& kept, const Numbers& terms) const {
  return with_total(summed(ends_, kept, terms));
}

InnerAnyOrder InnerAnyOrder::total(const Shape& kept) const {
  return with_total(summed(ends_, kept));
}

}  // namespace tensorcheck::fast
