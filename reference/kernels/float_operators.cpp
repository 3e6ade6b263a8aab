#include "reference/bounds/real.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// a * b + c, rounded once to `type`.
double fused(double a, double b, double c, DType type) {
  double sum = std::fma(a, b, c);
  if (type == DType::f64 || !std::isfinite(sum)) return sum;
  // f64 holds the product, so Knuth's TwoSum gives what the sum lost. Rounding to odd then keeps a
  // second rounding from finding a tie (Boldo and Melquiond, IEEE Trans. Computers 57, 2008).
  const double addend = sum - a * b;
  const double lost = (a * b - (sum - addend)) + (c - addend);
  if (lost != 0 && std::bit_cast<std::uint64_t>(sum) % 2 == 0)
    sum = std::nextafter(sum, lost * infinity);
  return round_to(sum, type);
}

double directed(double x, RoundingDirection direction, DType type) {
  if (!std::isfinite(x)) return x;
  const double spacing = ulp(x, type);
  const bool outward = direction == RoundingDirection::nearest_away
                           ? std::fmod(std::abs(x), spacing) >= spacing / 2
                           : direction == (x < 0 ? RoundingDirection::down : RoundingDirection::up);
  const double steps = std::abs(x) / spacing;
  const double size = (outward ? std::ceil(steps) : std::floor(steps)) * spacing;
  const double largest = float_format(type).max_finite;
  const bool overflows = outward || direction == RoundingDirection::nearest_away;
  return std::copysign(size <= largest ? size : overflows ? infinity : largest, x);
}

}  // namespace

void compute(const Assumed& op, const Operands& in, const Arithmetic&, BoundTensor& y) {
  for (Int i = 0; i < y.size(); ++i) {
    Bound x = (*in[0])[i];
    if (op.no_signed_zeros && x.contains(0)) x = hull(x, {.low = -0.0, .high = 0.0});
    const bool infinite = x.has_numbers() && x.magnitude() == infinity;
    y[i] = (op.no_nans && x.nan) || (op.no_infinities && infinite) ? unpredictable(x) : x;
  }
}

void compute(const Either&, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const auto one = broadcast_offsets(in[0]->shape(), y.shape());
  const auto other = broadcast_offsets(in[1]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) y[i] = hull((*in[0])[one[i]], (*in[1])[other[i]]);
}

void compute(const CopySign&, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const auto left = broadcast_offsets(in[0]->shape(), y.shape());
  const auto right = broadcast_offsets(in[1]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    const Real size = abs(Real((*in[0])[left[i]], arithmetic));
    const Bound& sign = (*in[1])[right[i]];
    const Bound likely = (std::signbit(sign.value) ? -size : size).bound();
    const bool open = sign.nan || std::signbit(sign.low) != std::signbit(sign.high);
    y[i] = open ? hull(likely, hull(size.bound(), (-size).bound())) : likely;
    if (sign.unpredictable) y[i] = unpredictable(y[i]);
  }
}

void compute(const FusedMultiplyAdd&, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  const auto first = broadcast_offsets(in[0]->shape(), y.shape());
  const auto second = broadcast_offsets(in[1]->shape(), y.shape());
  const auto third = broadcast_offsets(in[2]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    const Bound& a = (*in[0])[first[i]];
    const Bound& b = (*in[1])[second[i]];
    const Bound& c = (*in[2])[third[i]];
    y[i] = multiply_add({a, arithmetic}, {b, arithmetic}, {c, arithmetic}).bound();
    if (!a.definite() || !b.definite() || !c.definite()) continue;
    y[i].value = fused(a.low, b.low, c.low, arithmetic.type());
    y[i].include(y[i].value);
  }
}

void compute(const DirectedCast& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  for (Int i = 0; i < y.size(); ++i) {
    y[i] = (*in[0])[i];
    for (double* const number : {&y[i].value, &y[i].low, &y[i].high})
      *number = directed(*number, op.direction, arithmetic.type());
  }
}

}  // namespace tensorcheck
