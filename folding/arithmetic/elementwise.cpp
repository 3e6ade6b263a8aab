#include <algorithm>
#include <bit>
#include <cmath>

#include "folding/arithmetic/operators.h"

namespace tensorcheck {
namespace {

/// The bits of `value` as a number without sign.
WideInt bits_of(WideInt value, DType type) { return value & ((WideInt{1} << bit_width(type)) - 1); }

/// The functions that are exact on the numbers of any type.
Number exact_result(const Unary& op, Number x) {
  using enum UnaryFunction;
  switch (op.function) {
    case relu: need(op.alpha == 0); return larger(x, 0, op.nan_mode);
    case clip: return smaller(larger(x, op.alpha, op.nan_mode), op.beta, op.nan_mode);
    case abs: return std::abs(x);
    case negate: return -x;
    case sign: return x > 0 ? 1 : x < 0 ? -1 : x;
    case floor: return std::floor(x);
    case ceil: return std::ceil(x);
    case round: return std::nearbyint(x);
    case logical_not: return x == 0 ? 1 : 0;
    default: throw Declined{};
  }
}

Number float_result(const Unary& op, double x) {
  using enum UnaryFunction;
  switch (op.function) {
    case sqrt: return std::sqrt(x);
    case reciprocal: return 1 / x;
    case exp: return std::exp(x);
    case log: return std::log(x);
    case tanh: return std::tanh(x);
    case erf: return std::erf(x);
    case sin: return std::sin(x);
    case cos: return std::cos(x);
    // These take several steps, which must not each cost an f64 its last bit.
    case rsqrt: return 1 / std::sqrt(Number{x});
    case sigmoid: return 1 / (1 + std::exp(-Number{x}));
    default: return exact_result(op, x);
  }
}

Number integer_result(const Unary& op, WideInt x, DType type) {
  if (op.function == UnaryFunction::bitwise_not) return static_cast<Number>(wrap(~x, type));
  if (op.function != UnaryFunction::count_leading_zeros)
    return exact_result(op, static_cast<Number>(x));
  const auto bits = static_cast<std::uint64_t>(bits_of(x, type));
  return bit_width(type) - static_cast<int>(std::bit_width(bits));
}

Number exact_result(const Binary& op, Number a, Number b) {
  using enum BinaryFunction;
  const auto truth = [](bool holds) { return Number(holds ? 1 : 0); };
  switch (op.function) {
    case max: return larger(a, b, op.nan_mode);
    case min: return smaller(a, b, op.nan_mode);
    case ge: return truth(a >= b);
    case gt: return truth(a > b);
    case le: return truth(a <= b);
    case lt: return truth(a < b);
    case eq: return truth(a == b);
    case ne: return truth(a != b);
    default: throw Declined{};
  }
}

/// f64 has more than twice the precision of the narrower floats, so that rounding a sum, a product
/// or a quotient first to f64 and then to the type gives the correctly rounded result.
double float_result(const Binary& op, double a, double b) {
  using enum BinaryFunction;
  switch (op.function) {
    case add: return a + b;
    case sub: return a - b;
    case mul: return a * b;
    case div: return a / b;
    case pow:
      need(std::isfinite(a) && std::isfinite(b) && (a > 0 || (a == 0 && b > 0)));
      return std::pow(a, b);
    default: return static_cast<double>(exact_result(op, a, b));
  }
}

WideInt shifted(BinaryFunction function, WideInt value, WideInt count, DType type) {
  using enum BinaryFunction;
  need(count >= 0 && count < bit_width(type));
  if (function == shift_left) return wrap(value << count, type);
  if (function == shift_right_logical) return wrap(bits_of(value, type) >> count, type);
  // Nothing says whether the top bit of an unsigned number counts as a sign.
  need(is_signed_integer(type));
  const bool rounds = function == shift_right_rounded && count > 0;
  return (value >> count) + (rounds ? (value >> (count - 1)) & 1 : 0);
}

WideInt integer_result(const Binary& op, WideInt a, WideInt b, DType type) {
  using enum BinaryFunction;
  switch (op.function) {
    case add: return a + b;
    case sub: return a - b;
    case mul: return exact_product(a, b);
    case div: need(b != 0); return a / b;
    case logical_and:
    case bitwise_and: return a & b;
    case logical_or:
    case bitwise_or: return a | b;
    case logical_xor:
    case bitwise_xor: return a ^ b;
    case shift_left:
    case shift_right_logical:
    case shift_right_arithmetic:
    case shift_right_rounded: return shifted(op.function, a, b, type);
    default:
      return static_cast<WideInt>(exact_result(op, static_cast<Number>(a), static_cast<Number>(b)));
  }
}

/// A 64-bit integer in 53 bits, the last of which is set if any was lost. Rounding that to a
/// narrower float equals rounding the integer itself.
double rounded_to_odd(WideInt value) {
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
  const int lost = std::max(static_cast<int>(std::bit_width(magnitude)) - 53, 0);
  const std::uint64_t kept = magnitude >> lost;
  const double result = std::ldexp(kept | std::uint64_t{kept << lost != magnitude}, lost);
  return value < 0 ? -result : result;
}

}  // namespace

void fold(const Unary& op, const Inputs& in, Tensor& y) {
  const Tensor& x = *in[0];
  for (Int i = 0; i < y.size(); ++i) {
    store_number(y, i,
                 is_float(x.dtype()) ? float_result(op, x.at(i))
                                     : integer_result(op, x.integer_at(i), x.dtype()));
  }
}

void fold(const Binary& op, const Inputs& in, Tensor& y) {
  const DType type = in[0]->dtype();
  need(type == in[1]->dtype());
  const std::vector<Int> a = broadcast_offsets(in[0]->shape(), y.shape());
  const std::vector<Int> b = broadcast_offsets(in[1]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    if (is_float(type)) {
      y.set(i, float_result(op, in[0]->at(a[i]), in[1]->at(b[i])));
    } else {
      store_integer(y, i,
                    integer_result(op, in[0]->integer_at(a[i]), in[1]->integer_at(b[i]), type));
    }
  }
}

void fold(const Remainder& /*op*/, const Inputs& in, Tensor& y) {
  need(in[0]->shape() == in[1]->shape());
  for (Int i = 0; i < y.size(); ++i) {
    store_number(y, i, std::fmod(number_at(*in[0], i), number_at(*in[1], i)));
  }
}

void fold(const Cast& /*op*/, const Inputs& in, Tensor& y) {
  const Tensor& x = *in[0];
  for (Int i = 0; i < y.size(); ++i) {
    if (y.dtype() == DType::boolean) {
      y.set_integer(i, x.at(i) != 0 ? 1 : 0);
    } else if (is_float(y.dtype())) {
      const bool rounds_once = is_float(x.dtype()) || y.dtype() == DType::f64;
      y.set(i, rounds_once ? x.at(i) : rounded_to_odd(x.integer_at(i)));
    } else if (is_float(x.dtype())) {
      need(!std::isnan(x.at(i)));
      const double whole = std::nearbyint(std::clamp(x.at(i), -0x1p100, 0x1p100));
      y.set_integer(i, saturate(static_cast<WideInt>(whole), y.dtype()));
    } else {
      y.set_integer(i, x.integer_at(i));
    }
  }
}

}  // namespace tensorcheck
