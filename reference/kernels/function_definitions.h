#pragma once

// The floating-point functions, each written as its documented formula. Evaluating the formula on
// `Real` yields the error bound. Another kind of number needs the operations of bounds/real.h and
// bounds/elementary.h.

#include <cmath>
#include <numbers>
#include <string>

#include "reference/bounds/arithmetic.h"
#include "reference/bounds/special_functions.h"
#include "reference/operators/elementwise.h"

namespace tensorcheck::definitions {

inline constexpr double sqrt_half = std::numbers::sqrt2 / 2;
inline constexpr double sqrt_2_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

template <class Number>
Number clip(const Number& x, double low, double high, NanMode nan_mode = NanMode::propagate) {
  return min(max(x, x.constant(low), nan_mode), x.constant(high), nan_mode);
}

template <class Number>
Number leaky(const Number& x, const Number& slope) {
  return where(x > 0, x, slope * x);
}

template <class Number>
Number gelu_tanh_gate(const Number& x) {
  return tanh(sqrt_2_over_pi * x * (1 + 0.044715 * square(x)));
}

/// The halving may come last, after the product has overflowed.
template <class Number>
Number half_product(const Number& a, const Number& b) {
  return either(0.5 * a * b, 0.5 * (a * b));
}

/// log(1 + e^(a x)) / a is x long before a x overflows, and a kernel may say so without the
/// product.
template <class Number>
Number soft_relu(const Number& x, double a) {
  const Number product = a * x;
  const Number direct = quotient(softplus(product), x.constant(a));
  return where(may_overflow(product), either(direct, x), direct);
}

/// With these parameters, the hard functions are commonly written with relu6(x + 3) / 6, or with
/// x / 6 + 1/2.
inline bool has_relu6_form(double slope, double offset) {
  return (slope == 1.0F / 6 || slope == 1.0 / 6) && offset == 0.5;
}

template <class Number>
Number hard_sigmoid(const Number& x, double slope, double offset) {
  Number ramp = clip(offset + slope * x, 0, 1);
  if (!has_relu6_form(slope, offset)) return ramp;
  const Number six = x.constant(6);
  return either(ramp, clip(either(quotient(3 + x, six), offset + x / six), 0, 1));
}

template <class Number>
Number hard_swish(const Number& x, double slope, double offset) {
  Number gated = x * hard_sigmoid(x, slope, offset);
  if (!has_relu6_form(slope, offset)) return gated;
  return either(gated, quotient(x * clip(3 + x, 0, 6), x.constant(6)));
}

/// x^n may also be computed by repeated products and a square root, with up to three roundings.
template <class Number>
Number power(const Number& x, double n) {
  return reordered(pow(x, x.constant(n)), 3);
}

[[noreturn]] inline void lacks(const std::string& function, const char* what) {
  throw Unsupported(function + " has no " + what);
}

/// Whether it is made of an elementary function and further steps.
inline bool is_activation(UnaryFunction function) {
  using F = UnaryFunction;
  return function == F::elu || function == F::soft_relu || function == F::sigmoid ||
         function == F::gelu_tanh || function == F::gelu_erf || function == F::swish ||
         function == F::mish;
}

template <class Number>
Number formula(const Unary& op, const Number& x) {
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
    case F::trunc: return stepped(x, [](double v) { return std::trunc(v); });
    case F::round_away: return stepped(x, [](double v) { return std::round(v); });
    case F::cosh: return special(op.function, abs(x));
    case F::sign: return stepped(x, [](double v) { return v > 0 ? 1 : v < 0 ? -1 : v; });
    default:
      if (is_special(op.function)) return special(op.function, x);
      lacks(name(op.function), "floating-point form");
  }
}

template <class Number>
Number formula(const Binary& op, const Number& a, const Number& b) {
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
    case F::atan2: return atan2(a, b);
    default: lacks(name(op.function), "floating-point form");
  }
}

template <class Number>
Number between(double low, const Number& x, double high) {
  return (x > low) * (high > x);
}

/// The slope as a function of the result y.
template <class Number>
Number slope_from_result(const Unary& op, const Number& y) {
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

template <class Number>
Number slope(const Unary& op, const Number& x) {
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
      const Number gate = gelu_tanh_gate(x);
      return 0.5 * (1 + gate) * (1 + sqrt_2_over_pi * x * (1 + 0.134145 * square(x)) * (1 - gate));
    }
    case F::gelu_erf:
      return 0.5 + 0.5 * erf(sqrt_half * x) + sqrt_2_over_pi / 2 * x * exp(-square(sqrt_half * x));
    case F::swish: {
      const Number gate = sigmoid(a * x);
      return gate * (1 + a * x * (1 - gate));
    }
    case F::log: return 1 / x;
    case F::clip: return (x > a) * (x.constant(b) >= x);
    case F::pow: {
      if (b == 0) return x.constant(0);
      // Kernels also divide the function's own value by x.
      const Number direct = a * (b * power(x, b - 1));
      return where(may_be_zero(x), direct, either(direct, b * (formula(op, x) / x)));
    }
    case F::hard_swish: {
      const Number ramp = b + a * x;
      const Number inside = either(b + 2 * (a * x), ramp + a * x);
      return where(ramp >= x.constant(1), x.constant(1), where(ramp > 0, inside, x.constant(0)));
    }
    case F::hard_sigmoid: return a * between(0, b + a * x, 1);
    case F::mish: {
      const Number gate = tanh(softplus(x));
      return gate + x * sigmoid(x) * (1 - square(gate));
    }
    default: lacks(name(op.function), "gradient");
  }
}

template <class Number>
Number value(const Unary& op, const Number& x) {
  const Arithmetic& arithmetic = x.arithmetic();
  if (!arithmetic.numerics().declares_precision() || !is_activation(op.function))
    return formula(op, x);
  // A kernel may approximate the functions within it, or the whole.
  Numerics numerics = arithmetic.numerics();
  numerics.relative_error = numerics.absolute_error = 0;
  const Arithmetic usual(arithmetic.type(), numerics);
  const Arithmetic stepwise = arithmetic.in_steps();
  return either(formula(op, x.in(stepwise)).in(arithmetic),
                with_declared_error(formula(op, x.in(usual)).in(arithmetic)));
}

/// `dy` times `slope`, into whose own product a kernel may take it at any place.
template <class Number>
Number chained(const Number& dy, const Number& slope) {
  return reordered(dy * slope, 2);
}

}  // namespace tensorcheck::definitions
