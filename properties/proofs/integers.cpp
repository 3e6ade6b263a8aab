#include "properties/proofs/integers.h"

#include <algorithm>
#include <bit>

namespace tensorcheck::proofs {

Element choose(Term condition, Element if_true, Element if_false) {
  return {choose(condition, if_true.value, if_false.value),
          choose(condition, if_true.unpredictable, if_false.unpredictable)};
}

Element picked(std::span<const Element> elements, Term index) {
  if (elements.size() == 1) return elements[0];
  const std::size_t half = std::bit_floor(elements.size() - 1);
  const int position = std::countr_zero(half);
  const Term upper = position < index.width() ? bit_of(index, position) : index.terms->truth(false);
  if (upper.constant())
    return picked(upper.is_zero() ? elements.first(half) : elements.subspan(half), index);
  const Element low = picked(elements.first(half), index);
  return choose(upper, picked(elements.subspan(half), index), low);
}

Element converted(Element x, DType from, DType to) {
  return {to == DType::boolean ? nonzero(x.value) : wrapped(x.value, from, to), x.unpredictable};
}

Term bit_of(Term a, int position) {
  return resized(shift_right(a, a.like(position), Sign::plain), 1, Sign::plain);
}

Term fits(Term a, int bits, Sign sign) {
  if (bits >= (sign == Sign::plain ? a.width() : a.significant_bits())) return a.terms->truth(true);
  return equal(resized(resized(a, bits, sign), a.width(), sign), a);
}

Term sum_overflows(Term a, Term b, Sign sign) {
  const Term wide = resized(a, a.width() + 1, sign);
  return ~fits(wide + resized(b, wide.width(), sign), a.width(), sign);
}

Term difference_overflows(Term a, Term b, Sign sign) {
  const Term wide = resized(a, a.width() + 1, sign);
  return ~fits(wide - resized(b, wide.width(), sign), a.width(), sign);
}

Term product_overflows(Term a, Term b, Sign sign) {
  const int needed = a.significant_bits() + b.significant_bits();
  const Term wide = resized(a, sign == Sign::plain ? 2 * a.width() : needed, sign);
  return ~fits(wide * resized(b, wide.width(), sign), a.width(), sign);
}

Term quotient_overflows(Term a, Term b, Sign sign) {
  if (sign == Sign::plain) return a.terms->truth(false);
  const Term least = equal(a, WideInt{1} << (a.width() - 1));
  return least & equal(b, -1);
}

Term too_far(Term count) { return ~less(count, count.like(count.width()), Sign::plain); }

Term leading_zeros(Term a) {
  Term count = a.like(a.width());
  for (int position = 0; position < a.width(); ++position) {
    const Term set = bit_of(a, position);
    count = choose(set, a.like(a.width() - 1 - position), count);
  }
  return count;
}

Element power(Term a, Term b, Sign sign) {
  Term result = a.like(1);
  Term square = a;
  for (int position = 0; position < b.width(); ++position) {
    const Term set = bit_of(b, position);
    result = choose(set, result * square, result);
    square = square * square;
  }
  if (sign == Sign::plain) return predictable(result);
  // A power of 1 or -1 rests on the lowest bit of the exponent alone.
  const Term is_one = equal(a, 1);
  const Term is_unit = is_one | equal(a, -1);
  const Term inverts = negative(b);
  const Term vanishes = inverts & ~is_unit;
  return {choose(vanishes, a.like(0), result), inverts & equal(a, 0)};
}

Number::Number(Term bits, Sign sign)
    : term_(sign == Sign::plain ? resized(bits, bits.width() + 1, sign) : bits) {}

Number Number::like(WideInt value) const {
  return {term_.terms->constant(value, widest_term), Sign::with_sign};
}

Term Number::outside(WideInt least, WideInt most) const {
  Term found = term_.terms->truth(false);
  const bool wide = bits() == widest_term;
  if (wide || -(WideInt{1} << (bits() - 1)) < least) found |= *this < like(least);
  if (wide || (WideInt{1} << (bits() - 1)) - 1 > most) found |= like(most) < *this;
  return found;
}

Number operator+(const Number& a, const Number& b) {
  const Term left = a.low_bits(std::max(a.bits(), b.bits()) + 1);
  return {left + b.low_bits(left.width()), Sign::with_sign};
}

Number operator-(const Number& a, const Number& b) {
  const Term left = a.low_bits(std::max(a.bits(), b.bits()) + 1);
  return {left - b.low_bits(left.width()), Sign::with_sign};
}

Number operator*(const Number& a, const Number& b) {
  const Term left = a.low_bits(a.bits() + b.bits());
  return {left * b.low_bits(left.width()), Sign::with_sign};
}

Term operator<(const Number& a, const Number& b) {
  const Term left = a.low_bits(std::max(a.bits(), b.bits()));
  return less(left, b.low_bits(left.width()), Sign::with_sign);
}

Number operator>>(const Number& a, const Number& count) {
  constexpr int count_bits = 7;
  const Term left = a.low_bits(std::max(a.bits(), count_bits));
  return {shift_right(left, count.low_bits(left.width()), Sign::with_sign), Sign::with_sign};
}

}  // namespace tensorcheck::proofs
