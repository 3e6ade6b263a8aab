#include "properties/proofs/terms.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tensorcheck::proofs {
namespace {

Bits all_ones(int width) { return ~Bits{0} >> (widest_term - width); }

/// The bits of a step on constants, before they are cut to its width. `width` is that of `a`.
Bits folded(Connective connective, Bits a, Bits b, int width) {
  using enum Connective;
  const WideInt signed_a = number_of(a, width, Sign::with_sign);
  const WideInt signed_b = number_of(b, width, Sign::with_sign);
  const bool too_far = b >= static_cast<Bits>(width);
  switch (connective) {
    case invert: return ~a;
    case sign_extend: return signed_a;
    case both: return a & b;
    case either: return a | b;
    case differ: return a ^ b;
    case add: return a + b;
    case multiply: return a * b;
    case equal: return a == b ? 1 : 0;
    case subtract: return a - b;
    case unsigned_quotient: return b == 0 ? ~Bits{0} : a / b;
    case signed_quotient:
      if (b == 0) return signed_a < 0 ? 1 : ~Bits{0};
      return signed_b == -1 ? -a : static_cast<Bits>(signed_a / signed_b);
    case unsigned_remainder: return b == 0 ? a : a % b;
    case signed_remainder:
      if (b == 0) return a;
      return signed_b == -1 ? 0 : signed_a % signed_b;
    case shift_left: return too_far ? 0 : a << b;
    case unsigned_shift_right: return too_far ? 0 : a >> b;
    case signed_shift_right: return signed_a >> (too_far ? width - 1 : static_cast<int>(b));
    case unsigned_less: return a < b ? 1 : 0;
    case signed_less: return signed_a < signed_b ? 1 : 0;
    default: return a;
  }
}

Term paired(Connective connective, Term a, Term b) {
  if (a.width() != b.width()) throw NotEncoded("operands of two widths");
  const bool compares = connective == Connective::equal || connective >= Connective::unsigned_less;
  return a.terms->make(connective, compares ? 1 : a.width(), {a.id, b.id});
}

}  // namespace

WideInt number_of(Bits bits, int width, Sign sign) {
  const int unused = widest_term - width;
  return sign == Sign::plain ? static_cast<WideInt>(bits & all_ones(width))
                             : static_cast<WideInt>(bits << unused) >> unused;
}

int Term::width() const { return (*terms)[id].width; }
int Term::significant_bits() const { return terms->significant_bits(id); }
Term Term::like(WideInt value) const { return terms->constant(value, width()); }

std::optional<Bits> Term::constant() const {
  const Step& step = (*terms)[id];
  return step.connective == Connective::constant ? std::optional(step.value) : std::nullopt;
}

std::size_t Terms::Hash::operator()(const Step& step) const {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  auto hash = static_cast<std::uint64_t>(step.value ^ step.value >> 64);
  for (const int part : {static_cast<int>(step.connective), step.width, step.operands[0],
                         step.operands[1], step.operands[2]})
    hash = hash * odd + part;
  return hash;
}

void Terms::spend(double work) {
  if (work > static_cast<double>(work_left_)) throw TooLarge();
  work_left_ -= static_cast<Int>(work);
}

Term Terms::interned(const Step& step) {
  const auto [entry, fresh] = ids_.try_emplace(step, static_cast<TermId>(steps_.size()));
  if (fresh) {
    significant_.push_back(std::min(significant_bits_of(step), step.width));
    steps_.push_back(step);
    spend(1);
  }
  return {this, entry->second};
}

Term Terms::constant(WideInt value, int width) {
  return interned({.width = width, .value = static_cast<Bits>(value) & all_ones(width)});
}

Term Terms::variable(int width) {
  return interned({.connective = Connective::variable, .width = width, .value = steps_.size()});
}

int Terms::significant_bits_of(const Step& step) const {
  using enum Connective;
  const auto of = [&](int k) { return significant_[step.operands[k]]; };
  switch (step.connective) {
    case constant: {
      const WideInt number = number_of(step.value, step.width, Sign::with_sign);
      int bits = 1;
      for (WideInt rest = number < 0 ? ~number : number; rest != 0; rest >>= 1) ++bits;
      return bits;
    }
    case invert:
    case sign_extend:
    case truncate:
    case signed_shift_right: return of(0);
    case zero_extend: return steps_[step.operands[0]].width + 1;
    case both:
    case either:
    case differ: return std::max(of(0), of(1));
    case add:
    case subtract: return std::max(of(0), of(1)) + 1;
    case multiply: return of(0) + of(1);
    case choose: return std::max(of(1), of(2));
    default: return step.width;
  }
}

Term Terms::make(Connective connective, int width, std::array<TermId, 3> operands) {
  if (width > widest_term) throw NotEncoded("a number of more than 128 bits");
  if (connective >= Connective::both && connective <= Connective::equal) {
    const auto order = [&](TermId id) {
      return std::pair(steps_[id].connective == Connective::constant, id);
    };
    if (order(operands[0]) > order(operands[1])) std::swap(operands[0], operands[1]);
  }
  const Step step{connective, width, operands};
  const std::optional<Term> simpler = simplified(step);
  return simpler ? *simpler : interned(step);
}

std::optional<Term> Terms::simplified(const Step& step) {
  using enum Connective;
  const auto operand = [&](int k) { return Term{this, step.operands[k]}; };
  const Step first = steps_[step.operands[0]];
  if (step.connective == choose) {
    if (first.connective == constant) return operand(first.value != 0 ? 1 : 2);
    if (step.operands[1] == step.operands[2]) return operand(1);
    if (first.connective != invert) return std::nullopt;
    return make(choose, step.width, {first.operands[0], step.operands[2], step.operands[1]});
  }
  const std::optional<Bits> second = arity(step.connective) == 1 ? 0 : operand(1).constant();
  if (first.connective == constant && second) {
    const Bits value = folded(step.connective, first.value, *second, first.width);
    return Terms::constant(static_cast<WideInt>(value), step.width);
  }
  if (arity(step.connective) == 2) return simplified_pair(step);
  const Term inner{this, first.operands[0]};
  if (step.connective == invert)
    return first.connective == invert ? std::optional(inner) : std::nullopt;
  if (first.connective == step.connective) return make(step.connective, step.width, {inner.id});
  if (step.connective == truncate && first.connective == zero_extend)
    return resized(inner, step.width, Sign::plain);
  if (step.connective == truncate && first.connective == sign_extend)
    return resized(inner, step.width, Sign::with_sign);
  return std::nullopt;
}

/// Of the operands of a connective that commutes, only the second can be a constant.
std::optional<Term> Terms::simplified_pair(const Step& step) {
  using enum Connective;
  const Term a{this, step.operands[0]};
  const Term b{this, step.operands[1]};
  const bool same = a.id == b.id;
  const bool ones = b.constant() == all_ones(b.width());
  const auto unless = [](bool applies, Term result) {
    return applies ? std::optional(result) : std::nullopt;
  };
  switch (step.connective) {
    case both: return same || ones ? a : unless(b.is_zero(), b);
    case either: return same || b.is_zero() ? a : unless(ones, b);
    case differ:
      if (ones) return ~a;
      [[fallthrough]];
    case subtract: return same ? a.like(0) : unless(b.is_zero(), a);
    case add:
    case shift_left:
    case unsigned_shift_right:
    case signed_shift_right: return unless(b.is_zero(), a);
    case multiply: return b.is_zero() ? b : unless(b.constant() == Bits{1}, a);
    case equal:
      if (same) return truth(true);
      if (a.width() == 1 && b.constant()) return ones ? a : ~a;
      return std::nullopt;
    case unsigned_less:
    case signed_less: return same ? std::optional(truth(false)) : std::nullopt;
    default: return std::nullopt;
  }
}

Term operator~(Term a) { return a.terms->make(Connective::invert, a.width(), {a.id}); }
Term operator&(Term a, Term b) { return paired(Connective::both, a, b); }
Term operator|(Term a, Term b) { return paired(Connective::either, a, b); }
Term operator^(Term a, Term b) { return paired(Connective::differ, a, b); }
Term operator+(Term a, Term b) { return paired(Connective::add, a, b); }
Term operator-(Term a, Term b) { return paired(Connective::subtract, a, b); }
Term operator*(Term a, Term b) { return paired(Connective::multiply, a, b); }
Term equal(Term a, Term b) { return paired(Connective::equal, a, b); }
Term shift_left(Term a, Term count) { return paired(Connective::shift_left, a, count); }

Term quotient(Term a, Term b, Sign sign) {
  using enum Connective;
  return paired(sign == Sign::plain ? unsigned_quotient : signed_quotient, a, b);
}

Term remainder(Term a, Term b, Sign sign) {
  using enum Connective;
  return paired(sign == Sign::plain ? unsigned_remainder : signed_remainder, a, b);
}

Term shift_right(Term a, Term count, Sign sign) {
  using enum Connective;
  return paired(sign == Sign::plain ? unsigned_shift_right : signed_shift_right, a, count);
}

Term less(Term a, Term b, Sign sign) {
  return paired(sign == Sign::plain ? Connective::unsigned_less : Connective::signed_less, a, b);
}

Term choose(Term condition, Term if_true, Term if_false) {
  if (if_true.width() != if_false.width()) throw NotEncoded("a choice between two widths");
  return condition.terms->make(Connective::choose, if_true.width(),
                               {condition.id, if_true.id, if_false.id});
}

Term resized(Term a, int width, Sign sign) {
  using enum Connective;
  if (width == a.width()) return a;
  const Connective extension = sign == Sign::plain ? zero_extend : sign_extend;
  return a.terms->make(width < a.width() ? truncate : extension, width, {a.id});
}

std::vector<TermId> alternatives(Term a) {
  if (a.is_zero()) return {};
  std::vector<TermId> found;
  // Operands are older than their step, so the newest that is waiting comes up once.
  for (std::set<TermId> waiting{a.id}; !waiting.empty();) {
    const TermId id = waiting.extract(*waiting.rbegin()).value();
    const Step& step = (*a.terms)[id];
    a.terms->spend(1);
    if (step.connective == Connective::either) {
      waiting.insert({step.operands[0], step.operands[1]});
    } else {
      found.push_back(id);
    }
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace tensorcheck::proofs
