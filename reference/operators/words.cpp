#include "reference/operators/words.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace tensorcheck {
namespace {

__extension__ using WideUnsigned = unsigned __int128;

/// An operand, read both ways.
struct Readings {
  WideInt with_sign;
  WideInt plain;
};

/// Two unsigned words may give 128 bits. Those past 64 only matter as being there.
WideInt unsigned_product(WideInt a, WideInt b) {
  const WideUnsigned whole = static_cast<WideUnsigned>(a) * static_cast<WideUnsigned>(b);
  return static_cast<std::uint64_t>(whole) + (whole >> 64 != 0 ? WideInt{1} << 64 : 0);
}

/// `exact` is the result over all integers, in each reading.
std::optional<WideInt> unless_wrapped(const WordOperation& op, const Readings& exact) {
  if (op.no_signed_wrap && as_signed(exact.with_sign, op.result_bits) != exact.with_sign)
    return std::nullopt;
  if (op.no_unsigned_wrap && as_unsigned(exact.plain, op.result_bits) != exact.plain)
    return std::nullopt;
  return exact.with_sign;
}

enum class Toward { zero, above, below };

std::optional<WideInt> quotient(const WordOperation& op, WideInt a, WideInt b, Toward toward) {
  if (b == 0 || (op.exact && a % b != 0)) return std::nullopt;
  if (b == -1 && as_signed(-a, op.bits) != -a) return std::nullopt;
  if (a % b == 0 || toward == Toward::zero) return a / b;
  const bool negative = (a < 0) != (b < 0);
  return a / b + (toward == Toward::above ? (negative ? 0 : 1) : (negative ? -1 : 0));
}

std::optional<WideInt> shifted_right(const WordOperation& op, WideInt a, WideInt count) {
  if (count >= op.bits || (op.exact && as_unsigned(a, static_cast<int>(count)) != 0))
    return std::nullopt;
  return a >> count;
}

/// With b < 0 it is 1 / a^-b, truncated.
std::optional<WideInt> word_power(WideInt a, WideInt b) {
  if (b < 0 && a != 1 && a != -1) return a == 0 ? std::nullopt : std::optional<WideInt>(0);
  std::uint64_t result = 1;
  auto square = static_cast<std::uint64_t>(a);
  for (WideInt left = b < 0 ? -b : b; left > 0; left >>= 1, square *= square) {
    if ((left & 1) != 0) result *= square;
  }
  return result;
}

std::optional<WideInt> unwrapped(const WordOperation& op, const Readings& a, const Readings& b) {
  using enum WordFunction;
  const auto bits = static_cast<std::uint64_t>(a.plain);
  switch (op.function) {
    case add: return unless_wrapped(op, {a.with_sign + b.with_sign, a.plain + b.plain});
    case sub: return unless_wrapped(op, {a.with_sign - b.with_sign, a.plain - b.plain});
    case mul:
      return unless_wrapped(op, {a.with_sign * b.with_sign, unsigned_product(a.plain, b.plain)});
    case mul_high_signed: return (a.with_sign * b.with_sign) >> op.bits;
    case mul_high_unsigned:
      return (static_cast<WideUnsigned>(a.plain) * static_cast<WideUnsigned>(b.plain)) >> op.bits;
    case power: return word_power(a.with_sign, b.with_sign);
    case div_signed: return quotient(op, a.with_sign, b.with_sign, Toward::zero);
    case div_unsigned: return quotient(op, a.plain, b.plain, Toward::zero);
    case ceil_div_signed: return quotient(op, a.with_sign, b.with_sign, Toward::above);
    case ceil_div_unsigned: return quotient(op, a.plain, b.plain, Toward::above);
    case floor_div_signed: return quotient(op, a.with_sign, b.with_sign, Toward::below);
    case rem_signed: return b.plain == 0 ? std::nullopt : std::optional(a.with_sign % b.with_sign);
    case rem_unsigned: return b.plain == 0 ? std::nullopt : std::optional(a.plain % b.plain);
    case shift_left:
      if (b.plain >= op.bits) return std::nullopt;
      return unless_wrapped(op, {a.with_sign << b.plain, a.plain << b.plain});
    case shift_right_signed: return shifted_right(op, a.with_sign, b.plain);
    case shift_right_unsigned: return shifted_right(op, a.plain, b.plain);
    case bitwise_and: return a.plain & b.plain;
    case bitwise_or: return a.plain | b.plain;
    case bitwise_xor: return a.plain ^ b.plain;
    case max_signed: return std::max(a.with_sign, b.with_sign);
    case max_unsigned: return std::max(a.plain, b.plain);
    case min_signed: return std::min(a.with_sign, b.with_sign);
    case min_unsigned: return std::min(a.plain, b.plain);
    case eq: return a.plain == b.plain;
    case ne: return a.plain != b.plain;
    case lt_signed: return a.with_sign < b.with_sign;
    case lt_unsigned: return a.plain < b.plain;
    case le_signed: return a.with_sign <= b.with_sign;
    case le_unsigned: return a.plain <= b.plain;
    case abs: return a.with_sign < 0 ? -a.with_sign : a.with_sign;
    case count_leading_zeros: return op.bits - std::bit_width(bits);
    case count_trailing_zeros: return std::min(std::countr_zero(bits), op.bits);
    case count_ones: return std::popcount(bits);
    case resize_signed: return unless_wrapped(op, a);
    case resize_unsigned: return unless_wrapped(op, {a.plain, a.plain});
  }
  return std::nullopt;
}

}  // namespace

WideInt as_unsigned(WideInt value, int bits) { return value & ((WideInt{1} << bits) - 1); }

WideInt as_signed(WideInt value, int bits) {
  const WideInt half = WideInt{1} << (bits - 1);
  return (as_unsigned(value, bits) ^ half) - half;
}

std::optional<Int> word_value(const WordOperation& op, WideInt a, WideInt b) {
  const auto read = [&](WideInt x) {
    return Readings{as_signed(x, op.bits), as_unsigned(x, op.bits)};
  };
  const std::optional<WideInt> result = unwrapped(op, read(a), read(b));
  if (!result) return std::nullopt;
  return static_cast<Int>(op.result_bits == 1 ? *result & 1 : as_signed(*result, op.result_bits));
}

}  // namespace tensorcheck
