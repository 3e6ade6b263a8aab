#include "reference/kernels/choices.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// Whether the function neither wraps nor turns, for all that these two bounds allow.
bool is_monotonic(const WordOperation& op, const Bound& a, const Bound& b) {
  using enum WordFunction;
  const double half = std::ldexp(1.0, op.result_bits - 1);
  const double size = a.magnitude();
  const bool natural = a.low >= 0 && b.low >= 0;
  switch (op.function) {
    case add:
    case sub: return size + b.magnitude() < half && !op.no_unsigned_wrap;
    case mul: return size * b.magnitude() < half && !op.no_unsigned_wrap;
    case max_signed:
    case min_signed:
    case lt_signed:
    case le_signed: return true;
    case max_unsigned:
    case min_unsigned:
    case lt_unsigned:
    case le_unsigned: return natural;
    case resize_signed: return size < half && (natural || !op.no_unsigned_wrap);
    case resize_unsigned: return size < half && natural;
    default: return false;
  }
}

}  // namespace

void compute(const WordOperation& op, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const auto left = broadcast_offsets(in.front()->shape(), y.shape());
  const auto right = broadcast_offsets(in.back()->shape(), y.shape());
  WordOperation wrapping = op;
  wrapping.no_signed_wrap = wrapping.no_unsigned_wrap = wrapping.exact = false;
  const auto result_of = [&](WideInt a, WideInt b) {
    if (const auto value = word_value(op, a, b)) return Bound::exactly_integer(*value);
    return unpredictable(Bound::exactly_integer(word_value(wrapping, a, b).value_or(0)));
  };
  for (Int i = 0; i < y.size(); ++i) {
    const Bound& a = (*in.front())[left[i]];
    const Bound b = is_unary(op.function) ? Bound() : (*in.back())[right[i]];
    const bool at_ends = !(a.definite() && b.definite()) && is_monotonic(op, a, b);
    y[i] = over_choices(a, b, in[0]->type.dtype, at_ends ? Extremes::at_ends : Extremes::anywhere,
                        result_of);
  }
}

void compute(const Precondition& op, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const Bound met = Bound::exactly_integer(1);
  for (Int i = 0; i < y.size(); ++i) {
    const Bound& x = (*in[0])[i];
    y[i] = x.unpredictable || (!op.any_value && x.contains(0)) ? unpredictable(met) : met;
  }
}

}  // namespace tensorcheck
