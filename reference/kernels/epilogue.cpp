// Scales, zero points and addends. Each keeps track of the sum that it follows, since a kernel may
// take it into that sum.

#include <algorithm>

#include "reference/bounds/real.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// Replaces each element y by `combine(y, its coefficient)`.
template <class Combine>
void apply_coefficients(const Coefficients& coefficients, const Arithmetic& arithmetic,
                        BoundTensor& y, Combine combine) {
  if (coefficients.empty()) return;
  const Tensor all = coefficients.tensor(y.shape(), DType::f32);
  const auto source = broadcast_offsets(all.shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i)
    y[i] = combine(Real(y[i], arithmetic), Real(Bound::exactly(all.at(source[i])), arithmetic));
}

/// A product that overflows may be fused into the next step, and then need not.
Bound fusible(const Bound& factor, const Bound& product) {
  return factor.finite() && !product.finite() ? unpredictable(product) : product;
}

Bound with_roundings_of(const SumScale& sum, const Bound& total, const Arithmetic& arithmetic) {
  return arithmetic.in_range(widened(total, arithmetic.gamma(sum.terms + 1) * sum.magnitude));
}

/// Kernels multiply their scales together, or into each partial sum, in any order.
void apply_scales(const Coefficients& scales, const Arithmetic& arithmetic, BoundTensor& y) {
  apply_coefficients(scales, arithmetic, y, [&](const Real& x, const Real& scale) {
    return fusible(x.bound(), arithmetic.reordered((x * scale).bound(), 2));
  });
  if (scales.empty() || y.sums.empty()) return;
  const Tensor factors = scales.tensor(y.shape(), DType::f32);
  const auto source = broadcast_offsets(factors.shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    const double factor = std::abs(factors.at(source[i]));
    if (y.sums[i].magnitude * std::max(factor, 1.0) > arithmetic.format().max_finite)
      y[i] = unpredictable(y[i]);
    y.sums[i].magnitude *= factor;
    // Only a power of two leaves the partial sums as exact as they were.
    int exponent = 0;
    if (std::frexp(factor, &exponent) != 0.5) y[i] = with_roundings_of(y.sums[i], y[i], arithmetic);
  }
}

/// A kernel may start its accumulator from `term`, and then every rounding of the sum happens at
/// its size too.
void accumulate_at(Int i, const Bound& term, const Arithmetic& arithmetic, BoundTensor& y) {
  y[i] = (Real(y[i], arithmetic) + Real(term, arithmetic)).bound();
  if (y.sums.empty() || !term.finite()) return;
  SumScale& sum = y.sums[i];
  sum.magnitude += term.magnitude();
  sum.squares += term.value * term.value;
  ++sum.terms;
  if (sum.magnitude > arithmetic.format().max_finite) y[i] = unpredictable(y[i]);
  const bool exact = y[i].definite() && round_to(sum.magnitude, arithmetic.type()) == sum.magnitude;
  if (!exact) y[i] = with_roundings_of(sum, y[i], arithmetic);
}

/// Without overflow, since a kernel may subtract the zero point's share from the whole sum instead.
void subtract_integers(const Coefficients& zero_points, BoundTensor& y) {
  y.type.dtype = DType::s64;
  if (zero_points.empty()) return;
  const Tensor all = zero_points.tensor(y.shape(), DType::s32);
  const auto source = broadcast_offsets(all.shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    y[i] = y[i].definite() ? Bound::exactly_integer(y[i].integer - all.integer_at(source[i]))
                           : unpredictable(y[i]);
  }
}

Bound as_read(const Accumulate& op, const Bound& earlier, const Arithmetic& arithmetic) {
  if (op.stored == op.read_as) return earlier;
  if (!earlier.definite()) return Bound::anything();
  return arithmetic.rounded(
      admitted(Bound::exactly(op.as_read(earlier.value)), op.read_as, arithmetic.numerics()), true);
}

void require_real(const Arithmetic& arithmetic) {
  if (arithmetic.is_integer()) throw Unsupported("it needs floating-point arithmetic");
}

}  // namespace

void compute(const Dequantize& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  y.elements = in[0]->elements;
  if (op.zero_point.empty()) y.sums = in[0]->sums;
  if (arithmetic.is_integer() && op.scale.empty()) return subtract_integers(op.zero_point, y);
  require_real(arithmetic);
  apply_coefficients(op.zero_point, arithmetic, y,
                     [](const Real& x, const Real& zero) { return (x - zero).bound(); });
  apply_scales(op.scale, arithmetic, y);
}

void compute(const Quantize& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  require_real(arithmetic);
  y.elements = in[0]->elements;
  // The reciprocal of the scale may be multiplied into the operands' scales first.
  apply_coefficients(op.scale, arithmetic, y, [&](const Real& x, const Real& scale) {
    return arithmetic.reordered(quotient(x, scale).bound(), 2);
  });
  apply_coefficients(op.zero_point, arithmetic, y,
                     [](const Real& x, const Real& zero) { return (x + zero).bound(); });
}

void compute(const AddBias& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  require_real(arithmetic);
  y = *in[0];
  const auto source = broadcast_offsets(op.lined_up(in[1]->shape(), y.shape()), y.shape());
  for (Int i = 0; i < y.size(); ++i) accumulate_at(i, (*in[1])[source[i]], arithmetic, y);
}

void compute(const Accumulate& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  require_real(arithmetic);
  y = *in[0];
  for (Int i = 0; i < y.size(); ++i) {
    const Real earlier(as_read(op, (*in[1])[i], arithmetic), arithmetic);
    // The zero point may be scaled on its own, and rounded at its own size.
    const Real zero = earlier.constant(static_cast<double>(op.zero_point));
    const Bound term =
        hull((op.scale * (earlier - zero)).bound(), (op.scale * earlier - op.scale * zero).bound());
    accumulate_at(i, fusible(earlier.bound(), term), arithmetic, y);
  }
  if (op.zero_point != 0) y.sums.clear();
}

}  // namespace tensorcheck
