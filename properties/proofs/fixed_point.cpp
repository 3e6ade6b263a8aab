// Each function follows the TOSA 1.0.1 helper that its comment names.

#include <bit>

#include "properties/proofs/operators.h"

namespace tensorcheck::proofs {
namespace {

void require_32_bits(const Application& at) {
  if (at.type != DType::s32) throw NotEncoded("fixed-point arithmetic in another type than i32");
}

Element held_in(DType type, const Number& x) {
  return {x.low_bits(bit_width(type)), x.outside(type)};
}

/// 2^(shift - 1), for a shift from 1 to 63.
Number half_step(const Number& shift) {
  const Term count = shift.low_bits(64);
  const Term one = count.like(1);
  return {shift_left(one, count - one), Sign::with_sign};
}

/// apply_scale_32, or without `wide` apply_scale_16.
Element rescaled(const Number& x, const Number& multiplier, const Number& shift, bool wide,
                 ScaleRounding rounding) {
  const Number zero = x.like(0);
  const Number half = half_step(shift);
  Term broken = shift.outside(2, 62);
  broken |= multiplier < zero;
  if (wide) {
    broken |= x < zero - half;
    broken |= ~(x < half);
  }
  Number sum = x * multiplier + half;
  if (rounding == ScaleRounding::twice) {
    const Term nudge = x.like(1 << 30).low_bits(32);
    const Term none = nudge.like(0);
    const Term down = none - nudge;
    const Term outward = choose(x < zero, down, nudge);
    sum = sum + Number(choose(shift.like(31) < shift, outward, none), Sign::with_sign);
  }
  return spoiled_if(broken, held_in(DType::s32, sum >> shift));
}

/// apply_lookup_s.
Element looked_up(const SymbolicTensor& table, Term x) {
  const Term entry = shift_right(x ^ x.like(0x8000), x.like(7), Sign::plain);
  const Element base = picked(std::span(table.elements).first(512), entry);
  const Element next = picked(std::span(table.elements).subspan(1), entry);
  const Number start(base.value, table.dtype());
  const Number slope = Number(next.value, table.dtype()) - start;
  const Number rise = slope * Number(resized(x, 7, Sign::plain), Sign::plain);
  const Element result = held_in(DType::s32, start * start.like(128) + rise);
  return spoiled_if(slope.outside(DType::s16) | base.unpredictable | next.unpredictable, result);
}

}  // namespace

Elements encode(const Table&, Application& at) {
  const DType type = at[0].dtype();
  if (!is_8bit(type) && type != DType::s16) throw NotEncoded("a table of " + name(type));
  if (at[1].size() != (is_8bit(type) ? 256 : 513)) return Elements(at.size(), at.anything());
  if (is_8bit(type)) {
    at.require_own_type(1);
  } else {
    require_32_bits(at);
  }
  at.terms.spend(static_cast<double>(at.size()) * static_cast<double>(at[1].size()));
  Elements y = at[0].elements;
  for (Element& x : y) {
    x = spoiled_if(x.unpredictable,
                   is_8bit(type) ? picked(at[1].elements, x.value ^ x.value.like(min_integer(type)))
                                 : looked_up(at[1], x.value));
  }
  return y;
}

Elements encode(const Rescale& op, Application& at) {
  require_32_bits(at);
  if (op.rounding == ScaleRounding::inexact) throw NotEncoded("a rescale that rounds inexactly");
  Elements y;
  for (Int i = 0; i < at.size(); ++i) {
    const Int m = i % at[1].size();
    const Int s = i % at[2].size();
    const Element result = rescaled(at[0].number(i), at[1].number(m), at[2].number(s),
                                    bit_width(at[1].dtype()) > 16, op.rounding);
    y.push_back(spoiled_if(at[0][i].unpredictable | at[1][m].unpredictable | at[2][s].unpredictable,
                           result));
  }
  return y;
}

Elements encode(const ShiftedProduct&, Application& at) {
  const DType type = at[0].dtype();
  if (at[1].dtype() != type) throw NotEncoded("factors of two types");
  const Number shift = at[2].number(0);
  const Term shifts = nonzero(at[2][0].value);
  const Term broken = at[2][0].unpredictable | shift.outside(0, bit_width(type) < 32 ? 0 : 63);
  Elements y = at.broadcast(0);
  const Elements right = at.broadcast(1);
  for (Int i = 0; i < at.size(); ++i) {
    const Term factor = wrapped(y[i].value, type, at.type);
    Element result = predictable(factor * wrapped(right[i].value, type, at.type));
    if (!shifts.is_zero()) {
      const Number left(y[i].value, type);
      const Number product = left * Number(right[i].value, type);
      result = choose(shifts, held_in(at.type, (product + half_step(shift)) >> shift), result);
    }
    y[i] = spoiled_if(broken | y[i].unpredictable | right[i].unpredictable, result);
  }
  return y;
}

Elements encode(const FixedPointAverage& op, Application& at) {
  require_32_bits(at);
  Elements y;
  for (const Elements& window : pooled_windows({.kernel = op.kernel, .window = op.window}, at)) {
    if (window.empty()) {
      y.push_back(at.anything());
      continue;
    }
    const Element total = reduced(ReduceKind::sum, window, at[0].dtype(), at);
    const Number sum(total.value, at.type);
    // reciprocal_scale.
    const int log = static_cast<int>(std::bit_width(window.size() - 1));
    const Number multiplier = sum.like(((WideInt{1} << 30 | 1) << log) / std::ssize(window));
    y.push_back(spoiled_if(total.unpredictable, rescaled(sum, multiplier, sum.like(30 + log), true,
                                                         ScaleRounding::single)));
  }
  return y;
}

}  // namespace tensorcheck::proofs
