#pragma once

// Integers as a compiler's IR has them: so many bits, to which each operation gives a sign.

#include <optional>
#include <span>
#include <vector>

#include "reference/operators/elementwise.h"

namespace tensorcheck {

// clang-format off
enum class WordFunction {
  add, sub, mul, mul_high_signed, mul_high_unsigned, power,
  div_signed, div_unsigned, ceil_div_signed, ceil_div_unsigned, floor_div_signed,
  rem_signed, rem_unsigned,
  shift_left, shift_right_signed, shift_right_unsigned, bitwise_and, bitwise_or, bitwise_xor,
  max_signed, max_unsigned, min_signed, min_unsigned,
  eq, ne, lt_signed, lt_unsigned, le_signed, le_unsigned,
  abs, count_leading_zeros, count_trailing_zeros, count_ones, resize_signed, resize_unsigned,
};
// clang-format on
constexpr const char* spellings(WordFunction) {
  return "add sub mul mul_high_signed mul_high_unsigned power "
         "div_signed div_unsigned ceil_div_signed ceil_div_unsigned floor_div_signed "
         "rem_signed rem_unsigned "
         "shift_left shift_right_signed shift_right_unsigned bitwise_and bitwise_or bitwise_xor "
         "max_signed max_unsigned min_signed min_unsigned "
         "eq ne lt_signed lt_unsigned le_signed le_unsigned "
         "abs count_leading_zeros count_trailing_zeros count_ones resize_signed resize_unsigned";
}
constexpr bool is_unary(WordFunction function) { return function >= WordFunction::abs; }
constexpr bool compares(WordFunction function) {
  return function >= WordFunction::eq && function <= WordFunction::le_unsigned;
}

/// The type that holds a word of 1 to 64 bits: bool for one bit, and else sign-extended.
constexpr DType word_type(int bits) {
  using enum DType;
  return bits == 1    ? boolean
         : bits <= 8  ? s8
         : bits <= 16 ? s16
         : bits <= 32 ? s32
         : bits == 48 ? s48
                      : s64;
}

/// A function of the low `bits` bits of one operand, or of two that broadcast. It wraps whatever
/// the numerics say, and is unpredictable where a flag is violated, a shift is too long or a
/// quotient does not exist.
struct WordOperation {
  static constexpr const char* tag = "word";
  static constexpr bool elementwise = true;
  WordFunction function = WordFunction::add;
  int bits = 32;
  int result_bits = bits;  ///< They differ for a comparison and a resize.
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
  bool exact = false;  ///< A division or a right shift leaves no remainder.
  bool operator==(const WordOperation&) const = default;
};

/// One element, as `word_type` holds it. Nothing where it is unpredictable.
std::optional<Int> word_value(const WordOperation& op, WideInt a, WideInt b = 0);

/// The low `bits` bits of `value`, as a signed and as an unsigned number.
WideInt as_signed(WideInt value, int bits);
WideInt as_unsigned(WideInt value, int bits);

/// The whole program is undefined unless each element of the operand is true. So is the result.
struct Precondition {
  static constexpr const char* tag = "precondition";
  static constexpr bool elementwise = true;
  bool any_value = false;  ///< The elements only have to be predictable.
  bool operator==(const Precondition&) const = default;
};

inline std::vector<Shape> result_shapes(const WordOperation& op, std::span<const Shape> operands) {
  return is_unary(op.function) ? result_shapes(Cast(), operands)
                               : result_shapes(Binary(), operands);
}
inline std::vector<Shape> result_shapes(const Precondition&, std::span<const Shape> operands) {
  return result_shapes(Cast(), operands);
}

}  // namespace tensorcheck
