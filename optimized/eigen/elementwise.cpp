#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "optimized/eigen/kernels.h"

namespace tensorcheck::eigen {
namespace {

constexpr float sqrt_half = std::numbers::sqrt2_v<float> / 2;
constexpr float sqrt_2_over_pi = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);

Array larger(const Array& a, const Array& b, NanMode nan_mode) {
  if (nan_mode == NanMode::ignore) return (a.isNaN() || b > a).select(b, a);
  return (b.isNaN() || b > a).select(b, a);
}

Array smaller(const Array& a, const Array& b, NanMode nan_mode) {
  return -larger(-a, -b, nan_mode);
}

Array clipped(const Array& x, float low, float high, NanMode nan_mode = NanMode::propagate) {
  return smaller(larger(x, Array::Constant(x.size(), low), nan_mode),
                 Array::Constant(x.size(), high), nan_mode);
}

Array exponential(const Array& x) { return x.exp(); }
Array hyperbolic_tangent(const Array& x) { return x.tanh(); }
Array error_function(const Array& x) { return x.erf(); }

Array sigmoid(const Array& x) {
  const Array small = exponential(-x.abs());
  return (x < 0).select(small, 1) / (1 + small);
}

Array softplus(const Array& x) { return (x > 0).select(x, 0) + exponential(-x.abs()).log1p(); }

Array gelu_gate(const Array& x) {
  return hyperbolic_tangent(sqrt_2_over_pi * x * (1 + 0.044715F * x.square()));
}

Array power(const Array& x, const Array& y) {
  return x.binaryExpr(y, [](float a, float b) { return std::pow(a, b); });
}

Array indicator(const Eigen::Array<bool, Eigen::Dynamic, 1>& holds) { return holds.cast<float>(); }

Array slope_from_result(const Unary& op, const Array& y) {
  using F = UnaryFunction;
  const auto a = static_cast<float>(op.alpha);
  switch (op.function) {
    case F::relu: return (y > 0).select(1, Array::Constant(y.size(), a));
    case F::tanh: return 1 - y.square();
    case F::elu: return (y > 0).select(1, y + a);
    case F::sqrt: return 0.5F / y;
    case F::sigmoid: return y * (1 - y);
    case F::exp: return y;
    case F::clip_v2: return indicator(y > a && y < static_cast<float>(op.beta));
    default: throw Unsupported(name(op.function) + " has no gradient from its result");
  }
}

}  // namespace

Array apply(const Unary& op, const Array& x) {
  using F = UnaryFunction;
  const auto a = static_cast<float>(op.alpha);
  const auto b = static_cast<float>(op.beta);
  switch (op.function) {
    case F::relu:
      return a == 0 ? larger(x, Array::Zero(x.size()), op.nan_mode)
                    : Array((x > 0).select(x, a * x));
    case F::tanh: return hyperbolic_tangent(x);
    case F::elu: return (x > 0).select(x, a * (exponential(x) - 1));
    case F::square: return x.square();
    case F::abs: return x.abs();
    case F::sqrt: return x.sqrt();
    case F::linear: return a * x + b;
    case F::soft_relu: return softplus(a * x) / a;
    case F::sigmoid: return sigmoid(x);
    case F::exp: return exponential(x);
    case F::gelu_tanh: return 0.5F * x * (1 + gelu_gate(x));
    case F::gelu_erf: return 0.5F * x * (1 + error_function(sqrt_half * x));
    case F::swish: return x * sigmoid(a * x);
    case F::log: return x.log();
    case F::clip:
    case F::clip_v2: return clipped(x, a, b, op.nan_mode);
    case F::pow: return a * power(x, Array::Constant(x.size(), b));
    case F::round: return x.rint();
    case F::hard_swish: return x * clipped(a * x + b, 0, 1);
    case F::hard_sigmoid: return clipped(a * x + b, 0, 1);
    case F::mish: return x * hyperbolic_tangent(softplus(x));
    case F::negate: return -x;
    case F::reciprocal: return x.inverse();
    case F::rsqrt: return x.rsqrt();
    case F::erf: return error_function(x);
    case F::sin: return x.sin();
    case F::cos: return x.cos();
    case F::floor: return x.floor();
    case F::ceil: return x.ceil();
    case F::sign: return x.sign();
    default: throw Unsupported("the Eigen backend has no " + name(op.function));
  }
}

Array apply(const Binary& op, const Array& a, const Array& b) {
  using F = BinaryFunction;
  switch (op.function) {
    case F::add: return a + b;
    case F::sub: return a - b;
    case F::mul: return a * b;
    case F::div: return a / b;
    case F::max: return larger(a, b, op.nan_mode);
    case F::min: return smaller(a, b, op.nan_mode);
    case F::ge: return indicator(a >= b);
    case F::gt: return indicator(a > b);
    case F::le: return indicator(a <= b);
    case F::lt: return indicator(a < b);
    case F::eq: return indicator(a == b);
    case F::ne: return indicator(a != b);
    case F::prelu: return (a > 0).select(a, a * b);
    case F::pow: return power(a, b);
    default: throw Unsupported("the Eigen backend has no " + name(op.function));
  }
}

/// The derivative at `point`, which is the operand or, with `from_result`, the result.
Array slope(const Unary& op, const Array& point, bool from_result) {
  if (from_result) return slope_from_result(op, point);
  using F = UnaryFunction;
  const Array& x = point;
  const auto a = static_cast<float>(op.alpha);
  const auto b = static_cast<float>(op.beta);
  switch (op.function) {
    case F::relu:
    case F::clip_v2: return slope_from_result(op, x);
    case F::tanh:
    case F::sqrt:
    case F::sigmoid:
    case F::exp: return slope_from_result(op, apply(op, x));
    case F::elu: return (x > 0).select(1, a * exponential(x));
    case F::square: return 2 * x;
    case F::abs: return x.sign();
    case F::linear: return Array::Constant(x.size(), a);
    case F::soft_relu: return sigmoid(a * x);
    case F::gelu_tanh: {
      const Array gate = gelu_gate(x);
      return 0.5F * (1 + gate) *
             (1 + sqrt_2_over_pi * x * (1 + 0.134145F * x.square()) * (1 - gate));
    }
    case F::gelu_erf:
      return 0.5F * (1 + error_function(sqrt_half * x)) +
             sqrt_2_over_pi / 2 * x * exponential(-0.5F * x * x);
    case F::swish: return sigmoid(a * x) * (1 + a * x * (1 - sigmoid(a * x)));
    case F::log: return x.inverse();
    case F::clip: return indicator(x > a && x <= b);
    case F::pow:
      return b == 0 ? Array(Array::Zero(x.size()))
                    : Array(a * (b * power(x, Array::Constant(x.size(), b - 1))));
    case F::hard_swish:
      return (a * x + b >= 1).select(1, (a * x + b > 0).select(2 * (a * x) + b, 0));
    case F::hard_sigmoid: return a * indicator(a * x + b > 0 && a * x + b < 1);
    case F::mish: {
      const Array gate = hyperbolic_tangent(softplus(x));
      return gate + x * sigmoid(x) * (1 - gate.square());
    }
    default: throw Unsupported(name(op.function) + " has no gradient");
  }
}

Array spread(const Coefficients& coefficients, const Shape& shape) {
  const Tensor all = coefficients.tensor(shape, DType::f32);
  const Eigen::Map<const Array> values(reinterpret_cast<const float*>(all.bytes().data()),
                                       all.size());
  return values(broadcast_offsets(all.shape(), shape));
}

void add_bias(const AddBias& op, const Values& bias, Values& y) {
  y.array += bias.array(broadcast_offsets(op.lined_up(bias.shape, y.shape), y.shape));
}

void run(const Unary& op, const Operands& in, Values& y) { y.array = apply(op, in[0].array); }

void run(const Binary& op, const Operands& in, Values& y) {
  y.array = apply(op, in[0].broadcast_to(y.shape), in[1].broadcast_to(y.shape));
}

void run(const Select&, const Operands& in, Values& y) {
  y.array = (in[2].broadcast_to(y.shape) != 0)
                .select(in[0].broadcast_to(y.shape), in[1].broadcast_to(y.shape));
}

void run(const Cast&, const Operands& in, Values& y) { y.array = in[0].array; }

/// A kernel may also keep the value as it is, which this does for the types that Eigen lacks.
void run(const Narrow& op, const Operands& in, Values& y) {
  y.array = in[0].array;
  if (op.dtype == DType::f16) y.array = y.array.cast<Eigen::half>().cast<float>();
  if (op.dtype == DType::bf16) y.array = y.array.cast<Eigen::bfloat16>().cast<float>();
}

void run(const WeightedSum& op, const Operands& in, Values& y) {
  for (std::size_t i = 0; i < in.size(); ++i)
    y.array += static_cast<float>(op.weights[i]) * in[i].array;
}

void run(const Dequantize& op, const Operands& in, Values& y) {
  y.array = in[0].array;
  if (!op.zero_point.empty()) y.array -= spread(op.zero_point, y.shape);
  if (!op.scale.empty()) y.array *= spread(op.scale, y.shape);
}

void run(const Quantize& op, const Operands& in, Values& y) {
  y.array = in[0].array;
  if (!op.scale.empty()) y.array /= spread(op.scale, y.shape);
  if (!op.zero_point.empty()) y.array += spread(op.zero_point, y.shape);
}

void run(const AddBias& op, const Operands& in, Values& y) {
  y.array = in[0].array;
  add_bias(op, in[1], y);
}

void run(const Accumulate& op, const Operands& in, Values& y) {
  const Array earlier =
      in[1].array.unaryExpr([&](float stored) { return static_cast<float>(op.as_read(stored)); });
  y.array =
      in[0].array + static_cast<float>(op.scale) * (earlier - static_cast<float>(op.zero_point));
}

void run(const UnaryGradient& op, const Operands& in, Values& y) {
  y.array = in[0].array * slope(op.function, in[1].array, op.from_result);
}

Step elementwise_step(const Operator& op) {
  return step_among<Unary, Binary, Select, Cast, Narrow, WeightedSum, Dequantize, Quantize, AddBias,
                    Accumulate, UnaryGradient>(op);
}

}  // namespace tensorcheck::eigen
