#include "reference/fast/inner/inner.h"

#include <algorithm>
#include <functional>

#include "reference/fast/inner/conversion.h"
#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {
namespace {

Ends constant_ends(double number) { return rounded(Ends{number, number}); }
Ends product_of(Ends a, Ends b) { return over_corners(a, b, std::multiplies()); }
double truth(bool holds) { return holds ? 1 : 0; }

Ends absolute(Ends x) {
  const Ends sizes = spanning(std::abs(x.low), std::abs(x.high));
  return {((x.low < 0) & (x.high > 0)) ? 0 : sizes.low, sizes.high};
}

/// Under other contracts an infinite factor has been given up before.
Inner with_hidden_nan(const Inner& a, const Inner& b, const Inner& product) {
  if (!a.arithmetic().numerics().non_finite ||
      count_where(product.size(),
                  [low = product.low().data()](Int i) { return low[i] == -infinity; }) == 0)
    return product;
  const Inner nans = mapped(a, b, [](Ends p, Ends q) { return Ends{hidden_nan(p, q), 0}; });
  return mapped(product, nans, [](Ends y, Ends nan) { return Ends{y.low + nan.low, y.high}; });
}

template <class Combine>
Inner end_by_end(const Inner& a, const Inner& b) {
  return mapped(a, b, [](Ends p, Ends q) {
    return Ends{Combine()(p.low, q.low), Combine()(p.high, q.high)};
  });
}

}  // namespace

Inner Inner::constant(double number) const {
  const Ends ends = constant_ends(number);
  const Numbers low({}, ends.low);
  return {low, ends.is_wide() ? Numbers({}, ends.high) : low, *arithmetic_};
}

Inner expanded(const Inner& x, const Shape& shape) {
  return x.each_end([&](const Numbers& end) { return expanded(end, shape); });
}

Inner after_rounding(const Inner& x) {
  const Inner kept = flushed(x, DType::f32);
  return x.arithmetic().is_in_steps() ? between_steps(kept) : kept;
}

Inner rounded(const Inner& x) {
  return after_rounding(mapped(x, [](Ends ends) { return rounded(ends); }));
}

Inner reordered(const Inner& x, Int roundings) {
  const double relative = static_cast<double>(roundings) * f32_roundoff;
  return mapped(x, [=](Ends ends) {
    return ends.is_wide() ? in_range(widened(ends, relative * least_size(ends))) : ends;
  });
}

Inner operator-(const Inner& x) {
  const Inner negated = x.each_end([](const Numbers& end) {
    return tabulated(end.shape(), [from = end.data()](Int i) { return -from[i]; });
  });
  return {negated.high(), negated.low(), x.arithmetic()};
}

Inner operator+(const Inner& a, const Inner& b) {
  return after_rounding(
      mapped(a, b, [](Ends p, Ends q) { return rounded({p.low + q.low, p.high + q.high}); }));
}

Inner operator-(const Inner& a, const Inner& b) {
  return after_rounding(
      mapped(a, b, [](Ends p, Ends q) { return rounded({p.low - q.high, p.high - q.low}); }));
}

Inner operator*(const Inner& a, const Inner& b) {
  return after_rounding(with_hidden_nan(
      a, b, mapped(a, b, [](Ends p, Ends q) { return rounded(product_of(p, q)); })));
}

Inner operator*(double a, const Inner& b) {
  // Leaving a rounding out only narrows the ends, and spares a function that follows one of them.
  if (a == 1) return b;
  const Ends factor = constant_ends(a);
  return after_rounding(mapped(
      b, [=](Ends x) { return rounded(spanning(factor.low * x.low, factor.high * x.high)); }));
}

Inner operator/(const Inner& a, const Inner& b) {
  return after_rounding(
      mapped(a, b, [](Ends p, Ends q) { return rounded(over_corners(p, q, std::divides())); }));
}

Inner multiply_add(const Inner& a, const Inner& b, const Inner& c) { return a * b + c; }

Inner quotient(const Inner& a, const Inner& b) { return either(a / b, a * (1 / b)); }

Inner half_product(const Inner& a, const Inner& b) {
  return after_rounding(with_hidden_nan(a, b, mapped(a, b, [](Ends p, Ends q) {
                                          return rounded(product_of({p.low / 2, p.high / 2}, q));
                                        })));
}

Inner operator>(const Inner& a, const Inner& b) {
  return mapped(a, b,
                [](Ends p, Ends q) { return Ends{truth(p.low > q.high), truth(p.high > q.low)}; });
}

Inner operator>=(const Inner& a, const Inner& b) {
  return mapped(
      a, b, [](Ends p, Ends q) { return Ends{truth(p.low >= q.high), truth(p.high >= q.low)}; });
}

Inner equal(const Inner& a, const Inner& b) {
  return mapped(a, b, [](Ends p, Ends q) {
    return Ends{truth(p.low == q.high), truth(p.low <= q.high) * truth(q.low <= p.high)};
  });
}

Inner may_overflow(const Inner& x) {
  return {
      tabulated(x.shape(), [ends = x.view()](Int i) { return truth(ends[i].high == infinity); }),
      x.arithmetic()};
}

Inner may_be_zero(const Inner& x) {
  return {
      tabulated(x.shape(), [ends = x.view()](
                               Int i) { return truth(!((ends[i].low > 0) | (ends[i].high < 0))); }),
      x.arithmetic()};
}

Inner where(const Inner& condition, const Inner& if_true, const Inner& if_false) {
  const Shape shape =
      broadcast_shape(condition.shape(), broadcast_shape(if_true.shape(), if_false.shape()));
  const Inner choices = expanded(condition, shape);
  Inner y = if_true.blank(shape);
  for_each_broadcast(shape, if_true.shape(), if_false.shape(),
                     [choice = choices.view(), p = if_true.view(), q = if_false.view(),
                      to = y.writer()](Int i, Int in_true, Int in_false) {
                       const Ends yes = p[in_true];
                       const Ends no = q[in_false];
                       const auto chosen = [&](double by) {
                         return Ends{by != 0 ? yes.low : no.low, by != 0 ? yes.high : no.high};
                       };
                       to.set(i, spanning(chosen(choice[i].low), chosen(choice[i].high)));
                     });
  return y;
}

Inner either(const Inner& one, const Inner& another) {
  return mapped(one, another, [](Ends p, Ends q) { return spanning(p, q); });
}

Inner abs(const Inner& x) {
  return mapped(x, [](Ends ends) { return absolute(ends); });
}

Inner square(const Inner& x) {
  return after_rounding(mapped(x, [](Ends ends) {
    const Ends size = absolute(ends);
    return rounded({size.low * size.low, size.high * size.high});
  }));
}

Inner max(const Inner& a, const Inner& b, NanMode nan_mode) {
  return nan_mode == NanMode::propagate ? end_by_end<Greatest>(a, b)
                                        : end_by_end<GreatestNumber>(a, b);
}

Inner min(const Inner& a, const Inner& b, NanMode nan_mode) { return -max(-a, -b, nan_mode); }

Inner rectified(const Inner& x, NanMode nan_mode) { return max(x, x.constant(0), nan_mode); }

Inner stepped(const Inner& x, double (*step)(double)) {
  return x.each_end([&](const Numbers& end) {
    Numbers y(end.shape());
    std::ranges::transform(end.span(), y.data(), step);
    return y;
  });
}

}  // namespace tensorcheck::fast
