#include "reference/fast/vector_math.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/vector_math.cpp"
#include <hwy/foreach_target.h>
// This order is Highway's.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;

constexpr double endless = std::numeric_limits<double>::infinity();
/// Highway states the error of its sin and cos up to here.
constexpr double widest_angle = 39000;
/// Beyond this, erf is within 2^-33 of 1.
constexpr double widest_erf = 4.6;
constexpr int erf_terms = 24;
using ErfSeries = std::array<double, erf_terms>;

/// erf(x) / x as a polynomial in t = 2 (x / widest_erf)^2 - 1, which meets it at Chebyshev's nodes.
ErfSeries erf_series() {
  ErfSeries weights{};
  for (int node = 0; node < erf_terms; ++node) {
    const double angle = std::numbers::pi * (node + 0.5) / erf_terms;
    const double x = widest_erf * std::cos(angle / 2);
    for (int k = 0; k < erf_terms; ++k)
      weights[k] += std::erf(x) / x * std::cos(k * angle) * (k == 0 ? 1 : 2) / erf_terms;
  }
  ErfSeries powers{};
  ErfSeries chebyshev{1};
  ErfSeries before{0, 1};
  for (const double weight : weights) {
    for (int k = 0; k < erf_terms; ++k) {
      powers[k] += weight * chebyshev[k];
      before[k] = (k == 0 ? 0 : 2 * chebyshev[k - 1]) - before[k];
    }
    std::swap(chebyshev, before);
  }
  return powers;
}

HWY_INLINE Vector all(double number) { return hn::Set(Tag(), number); }

HWY_INLINE Vector within(Vector x, double limit) {
  return hn::Min(hn::Max(x, all(-limit)), all(limit));
}

struct Exp {
  HWY_INLINE Vector operator()(Vector x) const {
    const Vector y = hn::Exp(Tag(), within(x, widest_exponent));
    return hn::IfThenZeroElse(hn::Lt(x, all(-widest_exponent)),
                              hn::IfThenElse(hn::Gt(x, all(widest_exponent)), all(endless), y));
  }
};

struct Log {
  HWY_INLINE Vector operator()(Vector x) const {
    const Vector y = hn::IfThenElse(hn::Eq(x, all(endless)), x, hn::Log(Tag(), x));
    return hn::IfThenElse(hn::Gt(x, all(0)), y,
                          hn::IfThenElse(hn::Lt(x, all(0)), all(std::nan("")), all(-endless)));
  }
};

struct Tanh {
  HWY_INLINE Vector operator()(Vector x) const { return hn::Tanh(Tag(), within(x, 20)); }
};

struct Erf {
  HWY_INLINE Vector operator()(Vector x) const {
    x = within(x, widest_erf);
    const Vector t = hn::MulSub(hn::Mul(x, x), all(2 / (widest_erf * widest_erf)), all(1));
    const Vector square = hn::Mul(t, t);
    const Vector fourth = hn::Mul(square, square);
    // Four short chains keep the multipliers busier than one long one.
    const auto chain = [&](int first) HWY_ATTR {
      Vector sum = all(series[erf_terms - 4 + first]);
#pragma GCC unroll 8
      for (int k = erf_terms - 8 + first; k >= 0; k -= 4)
        sum = hn::MulAdd(sum, fourth, all(series[k]));
      return sum;
    };
    return hn::Mul(x, hn::MulAdd(hn::MulAdd(chain(3), t, chain(2)), square,
                                 hn::MulAdd(chain(1), t, chain(0))));
  }

  const ErfSeries& series;
};

template <bool Sine>
struct Sinusoid {
  HWY_INLINE Vector operator()(Vector x) const {
    if (hn::AllTrue(Tag(), hn::Lt(hn::Abs(x), all(widest_angle))))
      return Sine ? hn::Sin(Tag(), x) : hn::Cos(Tag(), x);
    std::array<double, hn::MaxLanes(Tag())> lanes;
    hn::StoreU(x, Tag(), lanes.data());
    for (double& lane : lanes) lane = Sine ? std::sin(lane) : std::cos(lane);
    return hn::LoadU(Tag(), lanes.data());
  }
};

template <class Function>
HWY_INLINE void map_vector(const Function& function, const double* from, double* to) {
  const Vector x = hn::LoadU(Tag(), from);
  hn::StoreU(hn::IfThenElse(hn::Eq(x, x), function(x), x), Tag(), to);
}

template <class Function>
HWY_NOINLINE void map_all(const Function function, std::span<const double> x, double* y) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  std::size_t i = 0;
  for (; i + lanes <= x.size(); i += lanes) map_vector(function, &x[i], y + i);
  if (i == x.size()) return;
  std::array<double, lanes> rest{};
  std::ranges::copy(x.subspan(i), rest.begin());
  map_vector(function, rest.data(), rest.data());
  std::copy_n(rest.begin(), x.size() - i, y + i);
}

void apply_function(Elementary function, std::span<const double> x, double* y) {
  switch (function) {
    case Elementary::exp: return map_all(Exp(), x, y);
    case Elementary::log: return map_all(Log(), x, y);
    case Elementary::tanh: return map_all(Tanh(), x, y);
    case Elementary::sin: return map_all(Sinusoid<true>(), x, y);
    case Elementary::cos: return map_all(Sinusoid<false>(), x, y);
    case Elementary::erf: {
      static const ErfSeries series = erf_series();
      return map_all(Erf{series}, x, y);
    }
  }
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {

void apply_each(Elementary function, std::span<const double> x, double* y) {
  TENSORCHECK_DISPATCH(apply_function)(function, x, y);
}

}  // namespace tensorcheck::fast
#endif
