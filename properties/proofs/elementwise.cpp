#include <algorithm>

#include "properties/proofs/operators.h"

namespace tensorcheck::proofs {
namespace {

/// Operand `k` in the shape of the result, and in the type that the operator computes in.
Elements operand_of(const Application& at, std::size_t k) {
  Elements elements = at.broadcast(k);
  for (Element& x : elements) x.value = wrapped(x.value, at[k].dtype(), at.type);
  return elements;
}

Element from_truth(Term truth, const Application& at) {
  return predictable(resized(truth, bit_width(at.type), Sign::plain));
}

Element clipped(const Unary& op, Term x, DType type) {
  const auto limit = [&](double number) {
    return x.like(std::min(static_cast<WideInt>(round_to(number, type)), max_integer(type)));
  };
  const Term raised = larger(x, limit(op.alpha), sign_of(type));
  return predictable(smaller(raised, limit(op.beta), sign_of(type)));
}

Element unary_value(const Unary& op, Term x, const Application& at) {
  using enum UnaryFunction;
  const Sign reading = sign_of(at.type);
  const Term zero = x.like(0);
  const auto with_x = [&](BinaryFunction function, Term first) {
    return combined(function, predictable(first), predictable(x), at);
  };
  switch (op.function) {
    case relu: return predictable(larger(x, zero, reading));
    case abs: {
      if (reading == Sign::plain) return predictable(x);
      const Element opposite = with_x(BinaryFunction::sub, zero);
      return {choose(negative(x), opposite.value, x), opposite.unpredictable};
    }
    case negate: return with_x(BinaryFunction::sub, zero);
    case square: return with_x(BinaryFunction::mul, x);
    case sign: return clipped({.alpha = -1, .beta = 1}, x, at.type);
    case clip:
    case clip_v2: return clipped(op, x, at.type);
    case logical_not: return from_truth(equal(x, 0), at);
    case bitwise_not: return predictable(~x);
    case count_leading_zeros: return predictable(leading_zeros(x));
    default: throw NotEncoded(name(op.function));
  }
}

/// To nearest, ties up: the last bit that falls out is added.
Term rounded_shift(Term a, Term count, Sign sign) {
  const Term one = a.like(1);
  const Term last_out = shift_right(a, count - one, sign) & one;
  const Term shifted = shift_right(a, count, sign);
  return choose(equal(count, 0), a, shifted + last_out);
}

Element binary_value(BinaryFunction function, Term a, Term b, const Application& at) {
  using F = BinaryFunction;
  const Sign sign = sign_of(at.type);
  const auto overflow = [&](Term (*overflows)(Term, Term, Sign)) {
    return at.wraps ? at.terms.truth(false) : overflows(a, b, sign);
  };
  switch (function) {
    case F::add: return {a + b, overflow(sum_overflows)};
    case F::sub: return {a - b, overflow(difference_overflows)};
    case F::mul: return {a * b, overflow(product_overflows)};
    case F::div: {
      const Element result{quotient(a, b, sign), equal(b, 0)};
      return spoiled_if(overflow(quotient_overflows), result);
    }
    case F::pow:
      if (!at.wraps) break;
      return power(a, b, sign);
    case F::max: return predictable(larger(a, b, sign));
    case F::min: return predictable(smaller(a, b, sign));
    case F::ge: return from_truth(~less(a, b, sign), at);
    case F::gt: return from_truth(less(b, a, sign), at);
    case F::le: return from_truth(~less(b, a, sign), at);
    case F::lt: return from_truth(less(a, b, sign), at);
    case F::eq: return from_truth(equal(a, b), at);
    case F::ne: return from_truth(~equal(a, b), at);
    case F::logical_and: return from_truth(nonzero(a) & nonzero(b), at);
    case F::logical_or: return from_truth(nonzero(a) | nonzero(b), at);
    case F::logical_xor: return from_truth(nonzero(a) ^ nonzero(b), at);
    case F::bitwise_and: return predictable(a & b);
    case F::bitwise_or: return predictable(a | b);
    case F::bitwise_xor: return predictable(a ^ b);
    case F::shift_left: return {shift_left(a, b), too_far(b)};
    case F::shift_right_logical: return {shift_right(a, b, Sign::plain), too_far(b)};
    case F::shift_right_arithmetic: return {shift_right(a, b, sign), too_far(b)};
    case F::shift_right_rounded: return {rounded_shift(a, b, sign), too_far(b)};
    default: break;
  }
  throw NotEncoded(name(function));
}

}  // namespace

Element combined(BinaryFunction function, Element a, Element b, const Application& at) {
  const Term inherited = a.unpredictable | b.unpredictable;
  return spoiled_if(inherited, binary_value(function, a.value, b.value, at));
}

Elements encode(const Unary& op, Application& at) {
  Elements y = operand_of(at, 0);
  for (Element& x : y) x = spoiled_if(x.unpredictable, unary_value(op, x.value, at));
  return y;
}

Elements encode(const Binary& op, Application& at) {
  Elements y = operand_of(at, 0);
  const Elements right = operand_of(at, 1);
  for (Int i = 0; i < std::ssize(y); ++i) y[i] = combined(op.function, y[i], right[i], at);
  return y;
}

Elements encode(const Remainder&, Application& at) {
  Elements y = operand_of(at, 0);
  const Elements right = operand_of(at, 1);
  for (Int i = 0; i < std::ssize(y); ++i) {
    const Element own{remainder(y[i].value, right[i].value, sign_of(at.type)),
                      equal(right[i].value, 0)};
    y[i] = spoiled_if(y[i].unpredictable | right[i].unpredictable, own);
  }
  return y;
}

Elements encode(const Select&, Application& at) {
  at.require_own_type(0);
  at.require_own_type(1);
  Elements y = at.broadcast(0);
  const Elements if_false = at.broadcast(1);
  const Elements conditions = at.broadcast(2);
  for (Int i = 0; i < std::ssize(y); ++i) {
    y[i] = spoiled_if(conditions[i].unpredictable,
                      choose(nonzero(conditions[i].value), y[i], if_false[i]));
  }
  return y;
}

Elements encode(const Cast&, Application& at) {
  Elements y = at[0].elements;
  for (Element& x : y) x = converted(x, at[0].dtype(), at.type);
  return y;
}

Elements encode(const Precondition& op, Application& at) {
  Elements y = at[0].elements;
  for (Element& x : y) {
    if (!op.any_value) x.unpredictable |= equal(x.value, 0);
    x.value = at.constant(1);
  }
  return y;
}

}  // namespace tensorcheck::proofs
