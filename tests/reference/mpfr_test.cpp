// The reference's functions against their definitions in MPFR. Slopes come from differences of
// those, so that no formula for a gradient is written twice.

#include <gtest/gtest.h>

#include "properties/values/fill.h"
#include "reference/kernels/functions.h"
#include "tests/reference/big.h"

namespace tensorcheck {
namespace {

using F = UnaryFunction;
using B = BinaryFunction;

Big larger(const Big& a, const Big& b) { return a.is_nan() || a > b ? a : b; }
Big smaller(const Big& a, const Big& b) { return -larger(-a, -b); }
Big clip(const Big& x, const Big& low, const Big& high) { return smaller(larger(x, low), high); }
Big sigmoid(const Big& x) { return 1 / (1 + (-x)(mpfr_exp)); }
Big softplus(const Big& x) { return x > 1e6 ? x : x(mpfr_exp)(mpfr_log1p); }

int log_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

/// By bisection of its ratio to `y`, which lies between sqrt(pi) / 2 and 8.
Big inverse_erf(const Big& y) {
  const Big size = y(mpfr_abs);
  if (!(1 > size)) return size == 1 ? y * infinity : std::nan("");
  double ratio = 0;
  for (int exponent = 2; exponent > -54; --exponent) {
    const double step = std::ldexp(1.0, exponent);
    ratio += size > (size * ratio + size * step)(mpfr_erf) ? step : 0;
  }
  return y * ratio;
}

Big exact(const Unary& op, const Big& x) {
  const Big a = op.alpha;
  const Big b = op.beta;
  switch (op.function) {
    case F::relu: return op.alpha == 0 ? larger(x, 0) : x > 0 ? x : a * x;
    case F::tanh: return x(mpfr_tanh);
    case F::elu: return x > 0 ? x : a * x(mpfr_expm1);
    case F::square: return x * x;
    case F::abs: return x(mpfr_abs);
    case F::sqrt: return x(mpfr_sqrt);
    case F::linear: return a * x + b;
    case F::soft_relu: return softplus(a * x) / a;
    case F::sigmoid: return sigmoid(x);
    case F::exp: return x(mpfr_exp);
    case F::gelu_tanh: {
      const Big pi = Big(-1)(mpfr_acos);
      return x * sigmoid(2 * (2 / pi)(mpfr_sqrt) * (x + Big(44715) / 1e6 * x * x * x));
    }
    case F::gelu_erf: return x / 2 * (-x / Big(2)(mpfr_sqrt))(mpfr_erfc);
    case F::swish: return x * sigmoid(a * x);
    case F::log: return x(mpfr_log);
    case F::clip:
    case F::clip_v2: return clip(x, a, b);
    case F::pow: return a * x(mpfr_pow, b);
    case F::round: return x(mpfr_rint);
    case F::hard_swish: return x * clip(a * x + b, 0, 1);
    case F::hard_sigmoid: return clip(a * x + b, 0, 1);
    case F::mish: return x * softplus(x)(mpfr_tanh);
    case F::negate: return -x;
    case F::reciprocal: return 1 / x;
    case F::rsqrt: return 1 / x(mpfr_sqrt);
    case F::erf: return x(mpfr_erf);
    case F::sin: return x(mpfr_sin);
    case F::cos: return x(mpfr_cos);
    case F::floor: return x(mpfr_rint_floor);
    case F::ceil: return x(mpfr_rint_ceil);
    case F::sign: return x > 0 ? 1 : 0 > x ? -1 : x;
    case F::asin: return x(mpfr_asin);
    case F::acos: return x(mpfr_acos);
    case F::atan: return x(mpfr_atan);
    case F::asinh: return x(mpfr_asinh);
    case F::acosh: return x(mpfr_acosh);
    case F::atanh: return x(mpfr_atanh);
    case F::erfc: return x(mpfr_erfc);
    case F::erfinv: return inverse_erf(x);
    case F::lgamma: return x(log_gamma);
    case F::exp2: return x(mpfr_exp2);
    case F::expm1: return x(mpfr_expm1);
    case F::log2: return x(mpfr_log2);
    case F::log10: return x(mpfr_log10);
    case F::log1p: return x(mpfr_log1p);
    case F::cbrt: return x(mpfr_cbrt);
    case F::sinh: return x(mpfr_sinh);
    case F::cosh: return x(mpfr_cosh);
    case F::trunc: return x(mpfr_rint_trunc);
    case F::round_away: return x(mpfr_rint_round);
    default: throw Unsupported(name(op.function));
  }
}

Big exact(B function, const Big& a, const Big& b) {
  switch (function) {
    case B::add: return a + b;
    case B::sub: return a - b;
    case B::mul: return a * b;
    case B::div: return a / b;
    case B::max: return larger(a, b);
    case B::min: return smaller(a, b);
    case B::ge: return a > b || a == b;
    case B::gt: return a > b;
    case B::le: return b > a || a == b;
    case B::lt: return b > a;
    case B::eq: return a == b;
    case B::ne: return a != b;
    case B::prelu: return a > 0 ? a : a * b;
    case B::pow: return a(mpfr_pow, b);
    case B::atan2: return a(mpfr_atan2, b);
    default: throw Unsupported(name(function));
  }
}

/// Nothing at a kink or outside the domain, where the slope is a matter of convention.
std::optional<Big> exact_slope(const Unary& op, const Big& x) {
  const Big step = (x == 0 ? 1 : x(mpfr_abs)) * 0x1p-140;
  const Big middle = exact(op, x);
  const Big left = (middle - exact(op, x - step)) / step;
  const Big right = (exact(op, x + step) - middle) / step;
  const Big gap = (left - right)(mpfr_abs);
  if (!gap.is_finite() || gap > 0x1p-100 * left(mpfr_abs) + 0x1p-130) return std::nullopt;
  return (left + right) / 2;
}

std::vector<Unary> with_parameters(F function) {
  switch (function) {
    case F::relu: return {{function}, {function, 0.1F}, {function, -2}};
    case F::elu:
    case F::soft_relu:
    case F::swish: return {{function, 1}, {function, 1.7F}, {function, -0.3F}};
    case F::clip:
    case F::clip_v2: return {{function, -0.3F, 6}};
    case F::linear:
    case F::hard_swish:
    case F::hard_sigmoid: return {{function, 1.0F / 6, 0.5}, {function, -1.7F, 0.3F}};
    case F::pow:
      return {{function, 1, 0},    {function, 1, 0.5},   {function, -0.3F, 2},
              {function, 1.7F, 3}, {function, 0.3F, -1}, {function, 1, 1.3F}};
    default: return {{function}};
  }
}

/// The edges of the type, and `count` numbers from each of three ranges.
std::vector<double> points(DType type, Int count) {
  std::vector<double> all = special_values(type, {});
  for (double& x : all) x = round_to(x, type);
  const FloatFormat& format = float_format(type);
  const double most = std::min(format.max_finite / 2, 0x1p127);
  for (const Fill& fill : {Fill::reals(1, -8, 8, 4), Fill::reals(2, -110, 110),
                           Fill::reals(3, -most, most, type == DType::f16 ? 38 : 270)}) {
    for (const double x : materialize(fill, {type, {count}}).values()) all.push_back(x);
  }
  return all;
}

/// Compares bounds with true values, and remembers whether they said anything.
class Audit {
 public:
  explicit Audit(DType type) : type_(type) {}

  testing::AssertionResult holds(const Bound& bound, const Big& truth) {
    ++points_;
    informative_ += informative(bound, type_) ? 1 : 0;
    const double nearest = truth.rounded(type_);
    if (!accepts(bound, Tensor({type_, {}}, {nearest}), 0)) {
      return testing::AssertionFailure()
             << nearest << " is refused by " << bound.value << ", " << allowed_text(bound, type_);
    }
    if (type_ == DType::f64 || !bound.finite() || !truth.is_finite())
      return testing::AssertionSuccess();
    // f64 has at least 29 bits more than the type, so its error is about 2^-29 of the radius.
    const double allowed = 0x1p-24 * std::max(bound.radius(), ulp(nearest, type_));
    const double error = (truth - bound.value)(mpfr_abs).rounded();
    if (error <= allowed) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the value " << bound.value << " is off by " << error;
  }

  double informative_share() const { return static_cast<double>(informative_) / points_; }

 private:
  DType type_;
  Int points_ = 0;
  Int informative_ = 0;
};

/// A library's arithmetic, and TOSA's.
std::vector<Arithmetic> arithmetics(bool in_tosa) {
  std::vector<Arithmetic> all{{DType::f32, {}}, {DType::f64, {}}};
  for (const DType type : {DType::f32, DType::f16, DType::bf16}) {
    if (in_tosa) all.emplace_back(type, Numerics{.accuracy = Accuracy::tosa});
  }
  return all;
}

template <class Enum>
std::vector<Enum> up_to(Enum last, std::initializer_list<Enum> others = {}) {
  std::vector<Enum> all = every<Enum>();
  all.resize(static_cast<std::size_t>(last) + 1);
  all.insert(all.end(), others);
  return all;
}

std::string place(const Unary& op, DType type, double x) {
  return name(op.function) + " " + number_text(op.alpha) + " " + number_text(op.beta) + " in " +
         name(type) + " at " + number_text(x, type);
}

TEST(Mpfr, AgreesOnEveryUnaryFunction) {
  for (const F function :
       up_to(F::sign, {F::asin, F::acos, F::atan, F::asinh, F::acosh, F::atanh, F::erfc, F::erfinv,
                       F::lgamma, F::exp2, F::expm1, F::log2, F::log10, F::log1p, F::cbrt, F::sinh,
                       F::cosh, F::trunc, F::round_away})) {
    const bool in_tosa = function >= F::negate || function == F::tanh || function == F::sigmoid ||
                         function == F::exp || function == F::log || function == F::abs;
    for (const Arithmetic& arithmetic : arithmetics(in_tosa)) {
      Audit audit(arithmetic.type());
      for (const Unary& op : with_parameters(function)) {
        for (const double x : points(arithmetic.type(), 150)) {
          EXPECT_TRUE(audit.holds(apply(op, Bound::exactly(x), arithmetic), exact(op, x)))
              << place(op, arithmetic.type(), x);
        }
      }
      EXPECT_GT(audit.informative_share(), 0.75) << name(function);
    }
  }
}

TEST(Mpfr, AgreesOnEveryBinaryFunction) {
  for (const B function : up_to(B::pow, {B::atan2})) {
    for (const Arithmetic& arithmetic : arithmetics(function != B::prelu)) {
      Audit audit(arithmetic.type());
      const std::vector<double> all = points(arithmetic.type(), 12);
      for (const double a : all) {
        for (const double b : all) {
          const Bound bound =
              apply(Binary{function}, Bound::exactly(a), Bound::exactly(b), arithmetic);
          EXPECT_TRUE(audit.holds(bound, exact(function, a, b)))
              << name(function) << " in " << name(arithmetic.type()) << " of " << a << ", " << b;
        }
      }
      // TOSA defines no power of a negative base.
      EXPECT_GT(audit.informative_share(), function == B::pow ? 0.3 : 0.95) << name(function);
    }
  }
}

TEST(Mpfr, AgreesOnEveryGradient) {
  const Arithmetic f32(DType::f32, {});
  for (const F function : up_to(F::mish)) {
    if (function == F::round) continue;
    Audit audit(DType::f32);
    for (const Unary& op : with_parameters(function)) {
      for (const double x : points(DType::f32, 60)) {
        const auto slope = exact_slope(op, x);
        if (!slope) continue;
        for (const double dy : {1.0F, -0.37F, 1e20F, 1e-40F}) {
          const Bound dx = gradient(op, Bound::exactly(dy), Bound::exactly(x), false, f32);
          EXPECT_TRUE(audit.holds(dx, dy * *slope)) << place(op, DType::f32, x) << ", dy " << dy;
        }
      }
    }
    EXPECT_GT(audit.informative_share(), 0.5) << name(function);
  }
}

TEST(Mpfr, AgreesOnEveryGradientFromAResult) {
  const Arithmetic f32(DType::f32, {});
  using Inverse = Big (*)(const Big&);
  const std::vector<std::pair<Unary, Inverse>> inverses{
      {{F::relu, 0.25}, [](const Big& y) { return y > 0 ? y : 4 * y; }},
      {{F::tanh}, [](const Big& y) { return y(mpfr_atanh); }},
      {{F::elu, 2}, [](const Big& y) { return y > 0 ? y : (y / 2)(mpfr_log1p); }},
      {{F::sqrt}, [](const Big& y) { return y > 0 ? y * y : NAN; }},
      {{F::sigmoid}, [](const Big& y) { return (y / (1 - y))(mpfr_log); }},
      {{F::exp}, [](const Big& y) { return y(mpfr_log); }},
      {{F::clip_v2, -1, 6}, [](const Big& y) { return y; }}};
  for (const auto& [op, inverse] : inverses) {
    Audit audit(DType::f32);
    for (const double y : points(DType::f32, 150)) {
      const auto slope = exact_slope(op, inverse(y));
      if (!slope) continue;
      const Bound dx = gradient(op, Bound::exactly(-0.75), Bound::exactly(y), true, f32);
      EXPECT_TRUE(audit.holds(dx, -0.75 * *slope)) << place(op, DType::f32, y);
    }
    EXPECT_GT(audit.informative_share(), 0.5) << name(op.function);
  }
}

}  // namespace
}  // namespace tensorcheck
