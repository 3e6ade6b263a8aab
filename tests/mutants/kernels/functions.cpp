// The functions of one or two numbers, and their slopes.

#include <algorithm>
#include <numbers>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

using F = UnaryFunction;

constexpr auto sqrt_half = static_cast<float>(std::numbers::sqrt2 / 2);
constexpr auto sqrt_2_over_pi = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);

float clip(float x, float low, float high) { return minimum(maximum(x, low), high); }
float truth(bool condition) { return condition ? 1 : 0; }
float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }
float softplus(float x) { return maximum(x, 0) + std::log1p(std::exp(-std::abs(x))); }

float gelu_gate(const Call& call, float x) {
  return std::tanh(sqrt_2_over_pi * x * call.multiply_add(0.044715F, x * x, 1));
}

/// Nothing where the fault, if there is one, is in another function.
std::optional<float> faulty_value(const Call& call, F function, float a, float x) {
  if (function == F::relu && a == 0 && call.has("relu-drops-nan")) return x > 0 ? x : 0;
  if (function == F::relu && a == 0 && call.has("relu-by-sign-bit")) return std::signbit(x) ? 0 : x;
  if (function == F::relu && a != 0 && call.has("leaky-relu-as-max")) return maximum(x, a * x);
  if (function == F::gelu_erf && call.has("gelu-approximated"))
    return 0.5F * x * (1 + gelu_gate(call, x));
  if (function == F::soft_relu && call.has("soft-relu-overflows"))
    return std::log1p(std::exp(a * x)) / a;
  if (function == F::sigmoid && call.has("sigmoid-overflows"))
    return std::exp(x) / (1 + std::exp(x));
  if (function == F::tanh && call.has("tanh-overflows"))
    return std::expm1(2 * x) / (std::exp(2 * x) + 1);
  if (function == F::exp && call.has("exp-clamped")) return std::exp(clip(x, -87, 88));
  if (function == F::round && call.has("round-ties-away")) return std::round(x);
  if (function == F::round && call.has("round-by-large-constant") && std::abs(x) < 0x1p23F)
    return x + 0x1.8p23F - 0x1.8p23F;
  if (function == F::rsqrt && call.has("rsqrt-estimate"))
    return with_precision(1 / std::sqrt(x), 12);
  return std::nullopt;
}

float slope_from_result(const Call& call, const Unary& op, float y) {
  const auto a = static_cast<float>(op.alpha);
  switch (op.function) {
    case F::relu: return y > 0 || (y == 0 && call.has("relu-gradient-at-zero")) ? 1 : a;
    case F::tanh: return call.multiply_add(-y, y, 1);
    case F::elu: return y > 0 ? 1 : y + a;
    case F::sqrt: return 0.5F / y;
    case F::sigmoid: return y * (1 - y);
    case F::exp: return y;
    case F::clip_v2: return truth(y > a && y < static_cast<float>(op.beta));
    default: throw Unsupported(name(op.function) + " has no gradient from its result");
  }
}

}  // namespace

float maximum(float a, float b) { return a > b || std::isnan(a) ? a : b; }
float minimum(float a, float b) { return a < b || std::isnan(a) ? a : b; }

float value_of(const Call& call, const Unary& op, float x) {
  const auto a = static_cast<float>(op.alpha);
  const auto b = static_cast<float>(op.beta);
  if (const auto faulty = faulty_value(call, op.function, a, x)) return *faulty;
  switch (op.function) {
    case F::relu: return a == 0 ? maximum(x, 0) : x > 0 ? x : a * x;
    case F::tanh: return std::tanh(x);
    case F::elu: return x > 0 ? x : a * std::expm1(x);
    case F::square: return x * x;
    case F::abs: return std::abs(x);
    case F::sqrt: return std::sqrt(x);
    case F::linear: return call.multiply_add(a, x, b);
    case F::soft_relu: return softplus(a * x) / a;
    case F::sigmoid: return sigmoid(x);
    case F::exp: return std::exp(x);
    case F::gelu_tanh: return 0.5F * x * (1 + gelu_gate(call, x));
    case F::gelu_erf: return 0.5F * x * (1 + std::erf(sqrt_half * x));
    case F::swish: return x * sigmoid(a * x);
    case F::log: return std::log(x);
    case F::clip:
    case F::clip_v2: return clip(x, a, b);
    case F::pow: return a * std::pow(x, b);
    case F::round: return std::nearbyint(x);
    case F::hard_swish: return x * clip(call.multiply_add(a, x, b), 0, 1);
    case F::hard_sigmoid: return clip(call.multiply_add(a, x, b), 0, 1);
    case F::mish: return x * std::tanh(softplus(x));
    case F::negate: return -x;
    case F::reciprocal: return 1 / x;
    case F::rsqrt: return 1 / std::sqrt(x);
    case F::erf: return std::erf(x);
    case F::sin: return std::sin(x);
    case F::cos: return std::cos(x);
    case F::floor: return std::floor(x);
    case F::ceil: return std::ceil(x);
    case F::sign: return x > 0 ? 1 : x < 0 ? -1 : x;
    default: throw Unsupported(name(op.function) + " has no floating-point form");
  }
}

float value_of(const Call& call, BinaryFunction function, float a, float b) {
  using enum BinaryFunction;
  switch (function) {
    case add: return a + b;
    case sub: return a - b;
    case mul: return a * b;
    case div: return call.has("binary-reciprocal") ? a * (1 / b) : a / b;
    case max: return call.has("binary-max-drops-nan") ? (a > b ? a : b) : maximum(a, b);
    case min: return minimum(a, b);
    case ge: return truth(call.has("binary-ge-as-not-less") ? !(a < b) : a >= b);
    case gt: return truth(a > b);
    case le: return truth(a <= b);
    case lt: return truth(a < b);
    case eq: return truth(a == b);
    case ne: return truth(a != b);
    case prelu: return a > 0 ? a : a * b;
    default: throw Unsupported("the plain kernels have no " + name(function));
  }
}

float slope_of(const Call& call, const Unary& op, float point) {
  if (call.problem.from_result && !call.has("gradient-result-as-source"))
    return slope_from_result(call, op, point);
  const float x = point;
  const auto a = static_cast<float>(op.alpha);
  const auto b = static_cast<float>(op.beta);
  const float ramp = call.multiply_add(a, x, b);
  switch (op.function) {
    case F::relu:
    case F::clip_v2: return slope_from_result(call, op, x);
    case F::elu: return x > 0 ? 1 : a * std::exp(x);
    case F::square: return 2 * x;
    case F::abs: return truth(x > 0) - truth(x < 0);
    case F::linear: return a;
    case F::soft_relu: return sigmoid(a * x);
    case F::gelu_tanh: {
      const float gate = gelu_gate(call, x);
      const float inner = sqrt_2_over_pi * x * call.multiply_add(0.134145F, x * x, 1);
      return 0.5F * (1 + gate) * call.multiply_add(inner, 1 - gate, 1);
    }
    case F::gelu_erf:
      return 0.5F * (1 + std::erf(sqrt_half * x)) +
             sqrt_2_over_pi / 2 * x * std::exp(-0.5F * x * x);
    case F::swish: return sigmoid(a * x) * call.multiply_add(a * x, 1 - sigmoid(a * x), 1);
    case F::log: return 1 / x;
    case F::clip: return truth(x > a && x <= b);
    case F::pow: return b == 0 ? 0 : a * b * std::pow(x, b - 1);
    case F::hard_swish: return ramp >= 1 ? 1 : ramp > 0 ? call.multiply_add(a, x, ramp) : 0;
    case F::hard_sigmoid: return a * truth(ramp > 0 && ramp < 1);
    case F::mish: {
      const float gate = std::tanh(softplus(x));
      return gate + x * sigmoid(x) * call.multiply_add(-gate, gate, 1);
    }
    default: return slope_from_result(call, op, value_of(call, op, x));
  }
}

}  // namespace tensorcheck::mutants
