// The floating-point functions, each written as its documented formula. Evaluating the formula on
// `Real` yields the error bound.

#include "reference/kernels/functions.h"

#include <numbers>

#include "reference/bounds/elementary.h"

namespace tensorcheck {
namespace {

constexpr double sqrt_half = std::numbers::sqrt2 / 2;
constexpr double sqrt_2_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

Real clip(const Real& x, double low, double high, NanMode nan_mode = NanMode::propagate) {
  return min(max(x, x.constant(low), nan_mode), x.constant(high), nan_mode);
}

/// Its zero may have either sign: it is 0 * x by one formula and max(x, 0) by another.
Real rectified(const Real& x, NanMode nan_mode) {
  Bound result = max(x, x.constant(0), nan_mode).bound();
  if (result.contains(0)) result.include(-0.0);
  return x.with(result);
}

Real leaky(const Real& x, const Real& slope) { return where(x > 0, x, slope * x); }

Real gelu_tanh_gate(const Real& x) { return tanh(sqrt_2_over_pi * x * (1 + 0.044715 * square(x))); }

Real either(const Real& one_form, const Real& another) {
  return one_form.with(hull(one_form.bound(), another.bound()));
}

/// The halving may come last, after the product has overflowed.
Real half_product(const Real& a, const Real& b) { return either(0.5 * a * b, 0.5 * (a * b)); }

/// log(1 + e^(a x)) / a is x long before a x overflows, and a kernel may say so without the
/// product.
Real soft_relu(const Real& x, double a) {
  const Real product = a * x;
  const Real direct = quotient(softplus(product), x.constant(a));
  return product.bound().high == infinity ? either(direct, x) : direct;
}

/// With these parameters, the hard functions are commonly written with relu6(x + 3) / 6, or with
/// x / 6 + 1/2.
bool has_relu6_form(double slope, double offset) {
  return (slope == 1.0F / 6 || slope == 1.0 / 6) && offset == 0.5;
}

Real hard_sigmoid(const Real& x, double slope, double offset) {
  const Real ramp = clip(offset + slope * x, 0, 1);
  if (!has_relu6_form(slope, offset)) return ramp;
  const Real six = x.constant(6);
  return either(ramp, clip(either(quotient(3 + x, six), offset + x / six), 0, 1));
}

Real hard_swish(const Real& x, double slope, double offset) {
  const Real gated = x * hard_sigmoid(x, slope, offset);
  if (!has_relu6_form(slope, offset)) return gated;
  return either(gated, quotient(x * clip(3 + x, 0, 6), x.constant(6)));
}

Real stepped(const Real& x, double (*step)(double)) {
  Bound result = image(x.bound(), step);
  if (result.contains(0)) result = hull(result, {.low = -0.0, .high = 0.0});
  return x.with(result);
}

/// x^n may also be computed by repeated products and a square root, with up to three roundings.
Real power(const Real& x, double n) {
  return x.with(x.arithmetic().reordered(pow(x, x.constant(n)).bound(), 3));
}

[[noreturn]] void lacks(const std::string& function, const char* what) {
  throw Unsupported(function + " has no " + what);
}

/// Whether it is made of an elementary function and further steps.
bool is_activation(UnaryFunction function) {
  using F = UnaryFunction;
  return function == F::elu || function == F::soft_relu || function == F::sigmoid ||
         function == F::gelu_tanh || function == F::gelu_erf || function == F::swish ||
         function == F::mish;
}

Real formula(const Unary& op, const Real& x) {
  using F = UnaryFunction;
  const double a = op.alpha;
  const double b = op.beta;
  switch (op.function) {
    case F::relu: return a == 0 ? rectified(x, op.nan_mode) : leaky(x, x.constant(a));
    case F::tanh: return tanh(x);
    case F::elu: return where(x > 0, x, a * (-1 + exp(x)));
    case F::square: return square(x);
    case F::abs: return abs(x);
    case F::sqrt: return sqrt(x);
    case F::linear: return multiply_add(x.constant(a), x, x.constant(b));
    case F::soft_relu: return soft_relu(x, a);
    case F::sigmoid: return sigmoid(x);
    case F::exp: return exp(x);
    case F::gelu_tanh: return half_product(x, 1 + gelu_tanh_gate(x));
    case F::gelu_erf: return half_product(x, 1 + erf(sqrt_half * x));
    case F::swish: return x * sigmoid(a * x);
    case F::log: return log(x);
    case F::clip:
    case F::clip_v2: return clip(x, a, b, op.nan_mode);
    case F::pow: return a * power(x, b);
    case F::round: return stepped(x, [](double v) { return std::nearbyint(v); });
    case F::hard_swish: return hard_swish(x, a, b);
    case F::hard_sigmoid: return hard_sigmoid(x, a, b);
    case F::mish: return x * tanh(softplus(x));
    case F::negate: return -x;
    case F::reciprocal: return reciprocal(x);
    case F::rsqrt: return rsqrt(x);
    case F::erf: return erf(x);
    case F::sin: return sin(x);
    case F::cos: return cos(x);
    case F::floor: return stepped(x, [](double v) { return std::floor(v); });
    case F::ceil: return stepped(x, [](double v) { return std::ceil(v); });
    case F::sign: return stepped(x, [](double v) { return v > 0 ? 1 : v < 0 ? -1 : v; });
    default: lacks(name(op.function), "floating-point form");
  }
}

Real formula(const Binary& op, const Real& a, const Real& b) {
  using F = BinaryFunction;
  switch (op.function) {
    case F::add: return a + b;
    case F::sub: return a - b;
    case F::mul: return a * b;
    case F::div: return a / b;
    case F::max: return max(a, b, op.nan_mode);
    case F::min: return min(a, b, op.nan_mode);
    case F::ge: return a >= b;
    case F::gt: return a > b;
    case F::le: return b >= a;
    case F::lt: return b > a;
    case F::eq: return equal(a, b);
    case F::ne: return 1 - equal(a, b);
    case F::prelu: return leaky(a, b);
    case F::pow: return pow(a, b);
    default: lacks(name(op.function), "floating-point form");
  }
}

Real between(double low, const Real& x, double high) { return (x > low) * (high > x); }

/// The slope as a function of the result y.
Real slope_from_result(const Unary& op, const Real& y) {
  using F = UnaryFunction;
  switch (op.function) {
    case F::relu: return where(y > 0, y.constant(1), y.constant(op.alpha));
    case F::tanh: return 1 - square(y);
    case F::elu: return where(y > 0, y.constant(1), op.alpha + y);
    case F::sqrt: return 0.5 / y;
    case F::sigmoid: return y * (1 - y);
    case F::exp: return y;
    case F::clip_v2: return between(op.alpha, y, op.beta);
    default: lacks(name(op.function), "gradient from its result");
  }
}

Real slope(const Unary& op, const Real& x) {
  using F = UnaryFunction;
  const double a = op.alpha;
  const double b = op.beta;
  switch (op.function) {
    case F::relu:
    case F::clip_v2: return slope_from_result(op, x);
    case F::tanh:
    case F::sqrt:
    case F::sigmoid:
    case F::exp: return slope_from_result(op, formula(op, x));
    case F::elu: return where(x > 0, x.constant(1), a * exp(x));
    case F::square: return 2 * x;
    case F::abs: return (x > 0) - (0 > x);
    case F::linear: return x.constant(a);
    case F::soft_relu: return sigmoid(a * x);
    case F::gelu_tanh: {
      const Real gate = gelu_tanh_gate(x);
      return 0.5 * (1 + gate) * (1 + sqrt_2_over_pi * x * (1 + 0.134145 * square(x)) * (1 - gate));
    }
    case F::gelu_erf:
      return 0.5 + 0.5 * erf(sqrt_half * x) + sqrt_2_over_pi / 2 * x * exp(-square(sqrt_half * x));
    case F::swish: {
      const Real gate = sigmoid(a * x);
      return gate * (1 + a * x * (1 - gate));
    }
    case F::log: return 1 / x;
    case F::clip: return (x > a) * (x.constant(b) >= x);
    case F::pow: {
      if (b == 0) return x.constant(0);
      // Kernels also divide the function's own value by x.
      const Real direct = a * (b * power(x, b - 1));
      return x.bound().contains(0) ? direct : either(direct, b * (formula(op, x) / x));
    }
    case F::hard_swish: {
      const Real ramp = b + a * x;
      const Real inside = either(b + 2 * (a * x), ramp + a * x);
      return where(ramp >= x.constant(1), x.constant(1), where(ramp > 0, inside, x.constant(0)));
    }
    case F::hard_sigmoid: return a * between(0, b + a * x, 1);
    case F::mish: {
      const Real gate = tanh(softplus(x));
      return gate + x * sigmoid(x) * (1 - square(gate));
    }
    default: lacks(name(op.function), "gradient");
  }
}

}  // namespace

Bound apply(const Unary& op, const Bound& x, const Arithmetic& arithmetic) {
  if (arithmetic.is_integer()) return apply_to_integer(op, x, arithmetic);
  if (!arithmetic.numerics().declares_precision() || !is_activation(op.function))
    return formula(op, Real(x, arithmetic)).bound();
  // A kernel may approximate the functions within it, or the whole.
  Numerics usual = arithmetic.numerics();
  usual.relative_error = usual.absolute_error = 0;
  const Bound whole = formula(op, Real(x, Arithmetic(arithmetic.type(), usual))).bound();
  return hull(formula(op, Real(x, arithmetic.in_steps())).bound(),
              with_declared_error(Real(whole, arithmetic)).bound());
}

Bound apply(const Binary& op, const Bound& a, const Bound& b, const Arithmetic& arithmetic) {
  if (arithmetic.is_integer()) return apply_to_integers(op, a, b, arithmetic);
  return formula(op, Real(a, arithmetic), Real(b, arithmetic)).bound();
}

Bound gradient(const Unary& op, const Bound& dy, const Bound& point, bool from_result,
               const Arithmetic& arithmetic) {
  const Real at(point, arithmetic);
  const Real factor = from_result ? slope_from_result(op, at) : slope(op, at);
  // A kernel may take dy into the slope's own product at any place.
  Bound dx = arithmetic.reordered((at.with(dy) * factor).bound(), 2);
  // The factors that it meets on the way are the point, at most twice, the parameters and small
  // constants. They may take dy past either end of the range before others bring it back.
  const double reach = 4 * (1 + point.magnitude()) * (1 + point.magnitude()) *
                       (1 + std::abs(op.alpha)) * (1 + std::abs(op.beta));
  if (!(reach * (1 + dy.magnitude()) <= arithmetic.format().max_finite))
    return hull(dx, Bound::anything());
  // dy may be divided by a point whose reciprocal overflows, or by a zero of either sign.
  if (!factor.bound().finite()) return hull(dx, Bound::anything());
  if (dy.magnitude() < reach * arithmetic.format().min_normal) {
    dx = widened(dx, (reach + factor.bound().magnitude()) * ulp(0, arithmetic.type()));
  }
  // Where the slope is zero, it may select zero rather than multiply.
  if (factor.bound().contains(0)) dx.include(0);
  return dx;
}

}  // namespace tensorcheck
