#pragma once

// Formulas that several operators share.

#include <span>

#include "properties/proofs/terms.h"

namespace tensorcheck::proofs {

/// One element of a tensor, as wide as its type.
struct Element {
  Term value;
  Term unpredictable;
};

inline Element predictable(Term value) { return {value, value.terms->truth(false)}; }
inline Element spoiled_if(Term condition, Element x) {
  return {x.value, x.unpredictable | condition};
}
Element choose(Term condition, Element if_true, Element if_false);
/// The one of `elements`, which are not none, that `index` names. It is any where that is outside.
Element picked(std::span<const Element> elements, Term index);

inline Sign sign_of(DType type) { return is_signed_integer(type) ? Sign::with_sign : Sign::plain; }
/// The number that `x` is in the type `from`, wrapped into `to`.
inline Term wrapped(Term x, DType from, DType to) {
  return resized(x, bit_width(to), sign_of(from));
}
/// The same, but that bool is "not zero".
Element converted(Element x, DType from, DType to);

inline Term equal(Term a, WideInt number) { return equal(a, a.like(number)); }
inline Term nonzero(Term a) { return ~equal(a, 0); }
inline Term negative(Term a) { return less(a, a.like(0), Sign::with_sign); }
Term bit_of(Term a, int position);
inline Term larger(Term a, Term b, Sign sign) { return choose(less(a, b, sign), b, a); }
inline Term smaller(Term a, Term b, Sign sign) { return choose(less(a, b, sign), a, b); }

/// Whether `bits` bits hold `a`, when both are read in that way.
Term fits(Term a, int bits, Sign sign);
Term sum_overflows(Term a, Term b, Sign sign);
Term difference_overflows(Term a, Term b, Sign sign);
Term product_overflows(Term a, Term b, Sign sign);
Term quotient_overflows(Term a, Term b, Sign sign);
/// Whether a shift count is negative or at least the width.
Term too_far(Term count);

Term leading_zeros(Term a);
/// The low bits of a^b. With b < 0 it is 1 / a^-b, truncated.
Element power(Term a, Term b, Sign sign);

/// An integer without bounds: a signed term that is as wide as it needs to be.
class Number {
 public:
  Number(Term bits, Sign sign);
  Number(Term bits, DType type) : Number(bits, sign_of(type)) {}

  Number like(WideInt value) const;
  int bits() const { return term_.significant_bits(); }
  Term low_bits(int width) const { return resized(term_, width, Sign::with_sign); }
  Term outside(WideInt least, WideInt most) const;
  Term outside(DType type) const { return outside(min_integer(type), max_integer(type)); }

  friend Number operator+(const Number& a, const Number& b);
  friend Number operator-(const Number& a, const Number& b);
  friend Number operator*(const Number& a, const Number& b);
  friend Term operator<(const Number& a, const Number& b);
  /// Rounds down. `count` is from 0 to 63.
  friend Number operator>>(const Number& a, const Number& count);

 private:
  Term term_;
};

}  // namespace tensorcheck::proofs
