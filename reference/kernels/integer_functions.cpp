#include <algorithm>
#include <bit>
#include <optional>

#include "reference/kernels/choices.h"
#include "reference/kernels/functions.h"

namespace tensorcheck {
namespace {

/// The mathematical result, or nothing where it is undefined.
using Result = std::optional<WideInt>;

WideInt unsigned_bits(WideInt x, DType type) { return x & ((WideInt{1} << bit_width(type)) - 1); }

WideInt clamped(WideInt x, double low, double high, DType type) {
  const auto limit = [&](double number) {
    return std::min(static_cast<WideInt>(round_to(number, type)), max_integer(type));
  };
  return std::min(std::max(x, limit(low)), limit(high));
}

/// Only two 64-bit unsigned factors can overflow; their product keeps its low bits and stays too
/// large for its type.
WideInt product(WideInt a, WideInt b) {
  WideInt result = 0;
  return __builtin_mul_overflow(a, b, &result)
             ? unsigned_bits(result, DType::u64) + (WideInt{1} << 64)
             : result;
}

/// The low bits of a^b. With b < 0 it is 1 / a^-b, truncated.
Result power(WideInt a, WideInt b, DType type) {
  if (b < 0 && a != 1 && a != -1) return a == 0 ? Result() : 0;
  std::uint64_t result = 1;
  auto square = static_cast<std::uint64_t>(a);
  for (WideInt left = b < 0 ? -b : b; left > 0; left >>= 1, square *= square) {
    if ((left & 1) != 0) result *= square;
  }
  return wrap(result, type);
}

Result formula(const Unary& op, WideInt x, DType type) {
  using F = UnaryFunction;
  switch (op.function) {
    case F::relu: return std::max<WideInt>(x, 0);
    case F::abs: return x < 0 ? -x : x;
    case F::negate: return -x;
    case F::square: return product(x, x);
    case F::sign: return std::clamp<WideInt>(x, -1, 1);
    case F::clip:
    case F::clip_v2: return clamped(x, op.alpha, op.beta, type);
    case F::logical_not: return x == 0;
    case F::bitwise_not: return wrap(~x, type);
    case F::count_leading_zeros:
      return bit_width(type) - std::bit_width(static_cast<std::uint64_t>(unsigned_bits(x, type)));
    default: throw Unsupported(name(op.function) + " has no integer form");
  }
}

Result shifted(BinaryFunction function, WideInt a, WideInt count, DType type) {
  if (count < 0 || count >= bit_width(type)) return std::nullopt;
  switch (function) {
    case BinaryFunction::shift_left: return wrap(a << count, type);
    case BinaryFunction::shift_right_logical: return wrap(unsigned_bits(a, type) >> count, type);
    case BinaryFunction::shift_right_rounded: return (a + (WideInt{1} << count) / 2) >> count;
    default: return a >> count;
  }
}

Result formula(const Binary& op, WideInt a, WideInt b, DType type, bool wraps) {
  using F = BinaryFunction;
  switch (op.function) {
    case F::add: return a + b;
    case F::sub: return a - b;
    case F::mul: return product(a, b);
    case F::div: return b == 0 ? Result() : a / b;
    case F::pow:
      if (!wraps) break;
      return power(a, b, type);
    case F::max: return std::max(a, b);
    case F::min: return std::min(a, b);
    case F::ge: return a >= b;
    case F::gt: return a > b;
    case F::le: return a <= b;
    case F::lt: return a < b;
    case F::eq: return a == b;
    case F::ne: return a != b;
    case F::logical_and: return a != 0 && b != 0;
    case F::logical_or: return a != 0 || b != 0;
    case F::logical_xor: return (a != 0) != (b != 0);
    case F::bitwise_and: return a & b;
    case F::bitwise_or: return a | b;
    case F::bitwise_xor: return a ^ b;
    case F::shift_left:
    case F::shift_right_logical:
    case F::shift_right_arithmetic:
    case F::shift_right_rounded: return shifted(op.function, a, b, type);
    default: break;
  }
  throw Unsupported(name(op.function) + " has no integer form");
}

Bound bound_of(const Result& result, const Arithmetic& arithmetic) {
  return result ? arithmetic.integer(*result) : Bound::anything();
}

Extremes extremes_of(const Unary& op, const Arithmetic& arithmetic) {
  using F = UnaryFunction;
  const bool monotonic = op.function == F::relu || op.function == F::sign ||
                         op.function == F::clip || op.function == F::clip_v2 ||
                         op.function == F::bitwise_not ||
                         (op.function == F::negate && !arithmetic.numerics().integers_wrap);
  return monotonic ? Extremes::at_ends : Extremes::anywhere;
}

Extremes extremes_of(const Binary& op, const Arithmetic& arithmetic) {
  using F = BinaryFunction;
  switch (op.function) {
    case F::add:
    case F::sub:
    case F::mul:
      return arithmetic.numerics().integers_wrap ? Extremes::anywhere : Extremes::at_ends;
    case F::max:
    case F::min:
    case F::ge:
    case F::gt:
    case F::le:
    case F::lt: return Extremes::at_ends;
    default: return Extremes::anywhere;
  }
}

}  // namespace

Bound apply_to_integer(const Unary& op, const Bound& x, const Arithmetic& arithmetic) {
  return over_choices(x, Bound(), arithmetic.type(), extremes_of(op, arithmetic),
                      [&](WideInt value, WideInt) {
                        return bound_of(formula(op, value, arithmetic.type()), arithmetic);
                      });
}

Bound apply_to_integers(const Binary& op, const Bound& a, const Bound& b,
                        const Arithmetic& arithmetic) {
  return over_choices(
      a, b, arithmetic.type(), extremes_of(op, arithmetic), [&](WideInt x, WideInt y) {
        return bound_of(formula(op, x, y, arithmetic.type(), arithmetic.numerics().integers_wrap),
                        arithmetic);
      });
}

}  // namespace tensorcheck
