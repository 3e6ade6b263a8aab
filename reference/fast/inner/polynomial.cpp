#include "reference/fast/inner/polynomial.h"

#include <functional>

#include "reference/fast/inner/conversion.h"
#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {
namespace {

struct Element {
  Ends ends;
  double magnitude;
  double reach;
  double grid;
  double roundoff;
};

template <class Number>
struct ElementView {
  EndsView<Number> ends;
  Number* magnitude;
  Number* reach;
  Number* grid;
  Number* roundoff;

  Element operator[](Int i) const {
    return {ends[i], magnitude[i], reach[i], grid[i], roundoff[i]};
  }
  void set(Int i, const Element& element) const {
    ends.set(i, element.ends);
    magnitude[i] = element.magnitude;
    reach[i] = element.reach;
    grid[i] = element.grid;
    roundoff[i] = element.roundoff;
  }
};

ElementView<const double> view_of(const InnerValue& x) {
  return {x.ends.view(), x.terms->magnitude.data(), x.terms->reach.data(), x.terms->grid.data(),
          x.terms->roundoff.data()};
}

/// Element i is `function(i, the element of a, that of b)`.
template <class Function>
InnerValue combined(const InnerValue& a, const InnerValue& b, const Shape& shape,
                    const Grouping& grouping, const Function& function) {
  InnerValue y{a.ends.blank(shape),
               {{Numbers(shape), Numbers(shape), Numbers(shape), Numbers(shape), grouping}}};
  const ElementView<double> to{y.ends.writer(), y.terms->magnitude.data(), y.terms->reach.data(),
                               y.terms->grid.data(), y.terms->roundoff.data()};
  for_each_broadcast(shape, a.ends.shape(), b.ends.shape(),
                     [=, p = view_of(a), q = view_of(b)](Int i, Int in_a, Int in_b) {
                       to.set(i, function(i, p[in_a], q[in_b]));
                     });
  return y;
}

Shape common_shape(const InnerValue& a, const InnerValue& b) {
  return broadcast_shape(a.ends.shape(), b.ends.shape());
}

/// 1 where `factor` surely makes its product with a sum unpredictable, as the reference has it.
double spoils(const Element& factor, const Element& sum, double reach, double limit) {
  const double size = std::abs(factor.ends.high);
  const double endless =
      ((size == infinity) & (sum.magnitude > 0) & is_finite(sum.ends.high - sum.ends.low))
          ? infinity
          : 0;
  return greater(endless, ((factor.reach > 1) & (size == size)) ? reach : 0) > limit ? 1 : 0;
}

void add_roundoff(InnerTerms& terms, double more) {
  terms.roundoff = tabulated(terms.roundoff.shape(), [=, so_far = terms.roundoff.data()](Int i) {
    return so_far[i] + more;
  });
}

}  // namespace

InnerValue opened(InnerValue x) {
  if (x.terms) return x;
  const Shape& shape = x.ends.shape();
  const auto ends = x.ends.view();
  const Numbers magnitude = tabulated(shape, [=](Int i) { return least_size(ends[i]); });
  const Numbers grid = tabulated(shape, [=, sizes = magnitude.data()](Int i) {
    const double own = lowest_bit(sizes[i]);
    return (ends[i].is_wide() & (sizes[i] > 0)) ? 0 : own;
  });
  x.terms = {magnitude,
             tabulated(shape, [sizes = magnitude.data()](Int i) { return greater(sizes[i], 1); }),
             grid,
             Numbers(shape, 0),
             {.precision = Precision::of(DType::f32, x.ends.arithmetic())}};
  return x;
}

Inner settled(const InnerValue& x) {
  if (!x.terms || x.terms->grouping.operations == 0) return x.ends;
  const Grouping& grouping = x.terms->grouping;
  const double underflow = grouping.operations > 1
                               ? static_cast<double>(grouping.degree) * grouping.precision.underflow
                               : 0;
  return flushed(
      tabulated_like(
          x.ends,
          [=, elements = view_of(x), coarsest = grouping.precision.unit_roundoff](Int i) {
            const Element own = elements[i];
            const bool inexact = (own.magnitude * coarsest > own.grid) & is_finite(own.magnitude);
            const double error =
                greater(own.roundoff - f32_roundoff, 0) * own.magnitude + underflow * own.reach;
            const Ends once = rounded(widened(own.ends, inexact ? error : 0));
            // The reference rounds nothing where it finds a result exact, even if that is not
            // definite.
            const Ends plain = in_range(own.ends);
            const bool rounds = inexact | !own.ends.is_wide();
            const double low = rounds ? once.low : plain.low;
            return Ends{
                (inexact & (own.roundoff > most_telling_roundoff)) ? unpredictable_end : low,
                rounds ? once.high : plain.high};
          }),
      DType::f32);
}

void allow_rounding(InnerValue& x, DType type) {
  const Precision narrow = Precision::of(type, x.ends.arithmetic());
  Grouping& grouping = x.terms->grouping;
  grouping.precision = grouping.precision.with(narrow);
  ++grouping.operations;
  add_roundoff(*x.terms, narrow.unit_roundoff);
}

void allow_scaling(InnerValue& x) {
  x.terms->grouping.operations += 2;
  ++x.terms->grouping.degree;
  add_roundoff(*x.terms, scaling_roundings * f32_roundoff);
  x.terms->grid = Numbers(x.ends.shape(), 0);
}

void allow_running_mean(InnerValue& mean, Int count) {
  add_roundoff(*mean.terms, running_mean_roundings(count) * f32_roundoff);
  mean.terms->grid = Numbers(mean.ends.shape(), 0);
}

InnerValue sum_of(const InnerValue& a, const InnerValue& b) {
  const Grouping grouping = Grouping::of_sum(a.terms->grouping, b.terms->grouping);
  return combined(a, b, common_shape(a, b), grouping,
                  [own = greater(f32_roundoff, grouping.accumulator_roundoff)](
                      Int, const Element& p, const Element& q) {
                    return Element{{p.ends.low + q.ends.low, p.ends.high + q.ends.high},
                                   p.magnitude + q.magnitude,
                                   p.reach + q.reach,
                                   lesser(p.grid, q.grid),
                                   p.roundoff + q.roundoff + own};
                  });
}

InnerValue product_of(const InnerValue& a, const InnerValue& b) {
  const Grouping grouping = Grouping::of_product(a.terms->grouping, b.terms->grouping);
  // The reach beyond which a factor spoils the other, if that has a sum.
  const auto limit_for = [&](const InnerValue& sum) {
    return sum.terms->grouping.has_sum ? grouping.precision.max_finite / usable_share
                                       : std::nan("");
  };
  return combined(
      a, b, common_shape(a, b), grouping,
      [for_a = limit_for(a), for_b = limit_for(b)](Int, const Element& p, const Element& q) {
        const double reach = p.reach * q.reach;
        const double flagged = spoils(p, q, reach, for_b) + spoils(q, p, reach, for_a);
        const Ends ends = over_corners(p.ends, q.ends, std::multiplies());
        const double low = hidden_nan(p.ends, q.ends) + ends.low;
        const double magnitude = p.magnitude * q.magnitude;
        const double grid = p.grid * q.grid;
        const double roundoff = p.roundoff + q.roundoff + f32_roundoff;
        return Element{
            {flagged > 0 ? unpredictable_end : low, flagged > 0 ? unpredictable_end : ends.high},
            magnitude > 0 ? magnitude : 0,
            reach,
            magnitude > 0 ? grid : infinity,
            magnitude > 0 ? roundoff : 0};
      });
}

InnerValue reciprocal_of(const Inner& x) {
  InnerValue y =
      opened({mapped(x, [](Ends ends) { return spanning(1 / ends.high, 1 / ends.low); })});
  allow_rounding(y, DType::f32);
  return y;
}

InnerValue chosen(const Inner& condition, const InnerValue& if_true, const InnerValue& if_false) {
  const Shape shape = broadcast_shape(condition.shape(), common_shape(if_true, if_false));
  const Numbers choices = expanded(condition.low(), shape);
  return combined(
      if_true, if_false, shape,
      Grouping::of_either(if_true.terms->grouping, if_false.terms->grouping),
      [choice = choices.data()](Int i, const Element& p, const Element& q) {
        const auto one_of = [by = choice[i]](double yes, double no) { return by != 0 ? yes : no; };
        return Element{{one_of(p.ends.low, q.ends.low), one_of(p.ends.high, q.ends.high)},
                       one_of(p.magnitude, q.magnitude),
                       one_of(p.reach, q.reach),
                       one_of(p.grid, q.grid),
                       one_of(p.roundoff, q.roundoff)};
      });
}

InnerValue total_of(const InnerValue& x, const Shape& kept) {
  const Shape& shape = x.ends.shape();
  const auto terms = view_of(x);
  const Grouping grouping = Grouping::of_long_sums(x.terms->grouping, x.ends.arithmetic());
  const Numbers count =
      folded<Plus>(shape, kept, [=](Int i, Int) { return terms.magnitude[i] > 0 ? 1.0 : 0.0; });
  const Numbers worst = folded<Most>(shape, kept, [=](Int i, Int) {
    const double own = terms.roundoff[i];
    return terms.magnitude[i] > 0 ? own : 0;
  });
  const Numbers grid = folded<Least>(shape, kept, [=](Int i, Int) {
    const double own = terms.grid[i];
    return terms.magnitude[i] > 0 ? own : infinity;
  });
  const Numbers reach = folded<Plus>(shape, kept, [=](Int i, Int) {
    const double own = terms.reach[i];
    return terms.magnitude[i] > 0 ? own : 0;
  });
  const Numbers roundoff =
      tabulated(kept, [adding = AddingRoundoff(grouping), counts = count.data(),
                       own = worst.data()](Int i) { return own[i] + adding(counts[i]); });
  return {x.ends.each_end([&](const Numbers& end) { return folded<Plus>(end, kept); }),
          {{folded<Plus>(x.terms->magnitude, kept), reach, grid, roundoff, grouping}}};
}

}  // namespace tensorcheck::fast
