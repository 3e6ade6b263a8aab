// The formulas of reference/operators/words.cpp.

#include "properties/proofs/operators.h"

namespace tensorcheck::proofs {
namespace {

/// `overflows` says whether the result is wrong in one reading.
template <class Overflows>
Element flagged(const WordOperation& op, Term value, Overflows overflows) {
  Element result = predictable(value);
  if (op.no_signed_wrap) result.unpredictable |= overflows(Sign::with_sign);
  if (op.no_unsigned_wrap) result.unpredictable |= overflows(Sign::plain);
  return result;
}

Element high_half(Term a, Term b, Sign sign) {
  const Term wide = resized(a, 2 * a.width(), sign);
  const Term whole = wide * resized(b, wide.width(), sign);
  return predictable(resized(shift_right(whole, whole.like(a.width()), sign), a.width(), sign));
}

enum class Toward { zero, above, below };

Element word_quotient(const WordOperation& op, Term a, Term b, Sign sign, Toward toward) {
  Element result{quotient(a, b, sign), equal(b, 0)};
  result.unpredictable |= quotient_overflows(a, b, sign);
  if (!op.exact && toward == Toward::zero) return result;
  const Term inexact = nonzero(remainder(a, b, sign));
  if (op.exact) return spoiled_if(inexact, result);
  const Term below_zero = sign == Sign::plain ? a.terms->truth(false) : negative(a ^ b);
  const Term moves = inexact & (toward == Toward::above ? ~below_zero : below_zero);
  const Term next = result.value + a.like(toward == Toward::above ? 1 : -1);
  return {choose(moves, next, result.value), result.unpredictable};
}

Element word_shifted_right(const WordOperation& op, Term a, Term count, Sign sign) {
  const Element result{shift_right(a, count, sign), too_far(count)};
  return op.exact ? spoiled_if(~equal(shift_left(result.value, count), a), result) : result;
}

Term ones_in(Term a) {
  Term count = a.like(0);
  for (int position = 0; position < a.width(); ++position)
    count = count + resized(bit_of(a, position), a.width(), Sign::plain);
  return count;
}

Term trailing_zeros(Term a) {
  Term count = a.like(a.width());
  for (int position = a.width() - 1; position >= 0; --position) {
    const Term set = bit_of(a, position);
    count = choose(set, a.like(position), count);
  }
  return count;
}

Element word_resized(const WordOperation& op, Term a, Sign sign) {
  return flagged(op, resized(a, op.result_bits, sign), [&](Sign reading) {
    const bool needs_sign_bit = sign == Sign::plain && reading == Sign::with_sign;
    return ~fits(needs_sign_bit ? resized(a, a.width() + 1, sign) : a, op.result_bits, reading);
  });
}

Element word_formula(const WordOperation& op, Term a, Term b) {
  using F = WordFunction;
  using enum Sign;
  const auto unless = [&](Term value, Term (*overflows)(Term, Term, Sign)) {
    return flagged(op, value, [&](Sign sign) { return overflows(a, b, sign); });
  };
  switch (op.function) {
    case F::add: return unless(a + b, sum_overflows);
    case F::sub: return unless(a - b, difference_overflows);
    case F::mul: return unless(a * b, product_overflows);
    case F::mul_high_signed: return high_half(a, b, with_sign);
    case F::mul_high_unsigned: return high_half(a, b, plain);
    case F::power: return power(a, b, with_sign);
    case F::div_signed: return word_quotient(op, a, b, with_sign, Toward::zero);
    case F::div_unsigned: return word_quotient(op, a, b, plain, Toward::zero);
    case F::ceil_div_signed: return word_quotient(op, a, b, with_sign, Toward::above);
    case F::ceil_div_unsigned: return word_quotient(op, a, b, plain, Toward::above);
    case F::floor_div_signed: return word_quotient(op, a, b, with_sign, Toward::below);
    case F::rem_signed: return {remainder(a, b, with_sign), equal(b, 0)};
    case F::rem_unsigned: return {remainder(a, b, plain), equal(b, 0)};
    case F::shift_left: {
      const Term value = shift_left(a, b);
      const Element result =
          flagged(op, value, [&](Sign sign) { return ~equal(shift_right(value, b, sign), a); });
      return spoiled_if(too_far(b), result);
    }
    case F::shift_right_signed: return word_shifted_right(op, a, b, with_sign);
    case F::shift_right_unsigned: return word_shifted_right(op, a, b, plain);
    case F::bitwise_and: return predictable(a & b);
    case F::bitwise_or: return predictable(a | b);
    case F::bitwise_xor: return predictable(a ^ b);
    case F::max_signed: return predictable(larger(a, b, with_sign));
    case F::max_unsigned: return predictable(larger(a, b, plain));
    case F::min_signed: return predictable(smaller(a, b, with_sign));
    case F::min_unsigned: return predictable(smaller(a, b, plain));
    case F::eq: return predictable(equal(a, b));
    case F::ne: return predictable(~equal(a, b));
    case F::lt_signed: return predictable(less(a, b, with_sign));
    case F::lt_unsigned: return predictable(less(a, b, plain));
    case F::le_signed: return predictable(~less(b, a, with_sign));
    case F::le_unsigned: return predictable(~less(b, a, plain));
    case F::abs: {
      const Term opposite = a.like(0) - a;
      return predictable(choose(negative(a), opposite, a));
    }
    case F::count_leading_zeros: return predictable(leading_zeros(a));
    case F::count_trailing_zeros: return predictable(trailing_zeros(a));
    case F::count_ones: return predictable(ones_in(a));
    case F::resize_signed: return word_resized(op, a, with_sign);
    case F::resize_unsigned: return word_resized(op, a, plain);
  }
  throw NotEncoded(name(op.function));
}

}  // namespace

Elements encode(const WordOperation& op, Application& at) {
  const DType type = at[0].dtype();
  const std::size_t last = at.operands.size() - 1;
  const bool is_held =
      op.result_bits == 1 || (is_signed_integer(at.type) && bit_width(at.type) >= op.result_bits);
  if (!is_held || at[last].dtype() != type) throw NotEncoded("a word in another type");
  Elements y = at.broadcast(0);
  const Elements right = at.broadcast(last);
  for (Int i = 0; i < std::ssize(y); ++i) {
    const Term a = resized(y[i].value, op.bits, sign_of(type));
    const Element word = word_formula(op, a, resized(right[i].value, op.bits, sign_of(type)));
    if (word.value.width() != op.result_bits) throw NotEncoded("a word of another width");
    const Sign held = op.result_bits == 1 ? Sign::plain : Sign::with_sign;
    y[i] = {resized(word.value, bit_width(at.type), held),
            y[i].unpredictable | right[i].unpredictable | word.unpredictable};
  }
  return y;
}

}  // namespace tensorcheck::proofs
