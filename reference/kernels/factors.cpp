#include "reference/kernels/factors.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "reference/bounds/sum.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// How far a conversion to bf16, f16 or tf32 may move a finite number of `bound`.
double narrowing_error(const Bound& bound, FloatMath mode) {
  const double magnitude = bound.magnitude();
  const auto moves = [&](int bits) {
    return !bound.definite() || magnitude >= std::ldexp(grid_of(magnitude), bits);
  };
  // Matrix units cut tf32 off, and flush what is subnormal in f32.
  double error = moves(11) ? magnitude * 0x1p-10 : 0;
  if (magnitude < float_format(DType::f32).min_normal) error = magnitude;
  for (const DType type : {DType::bf16, DType::f16}) {
    const FloatMath own = type == DType::bf16 ? FloatMath::bf16 : FloatMath::f16;
    if (mode != own && mode != FloatMath::any) continue;
    if (std::isinf(round_to(magnitude, type))) return infinity;
    if (!bound.definite() || round_to(magnitude, type) != magnitude)
      error = std::max(error, ulp(magnitude, type) / 2);
  }
  return error;
}

struct Unfolded : Unfolding {
  /// (|stored| + |zero point|) |scale|, if there is a zero point.
  std::optional<BoundTensor> reach;
};

Unfolded unfolded(const Dequantize& step, const BoundTensor& factor) {
  Unfolded result{{step, infinity}};
  for (const Bound& element : factor.elements) {
    if (std::isfinite(element.value)) result.grid = std::min(result.grid, grid_of(element.value));
  }
  if (step.zero_point.empty()) return result;

  // Dequantizing zeros gives each element's -(zero point) * scale.
  const BoundTensor zeros(factor.type);
  BoundTensor& reach = result.reach.emplace(factor.type);
  compute(step, {&zeros}, Arithmetic(DType::f64, {}), reach);
  for (Int i = 0; i < reach.size(); ++i) {
    const double shift = reach[i].value;
    result.grid = std::min(result.grid, grid_of(shift));
    reach[i] = Bound::exactly(std::abs(factor[i].value - shift) + std::abs(shift));
  }
  return result;
}

}  // namespace

void allow_narrowing(BoundTensor& factor, FloatMath mode) {
  for (Bound& element : factor.elements) {
    if (!element.finite() || element.magnitude() == 0) continue;
    const double error = narrowing_error(element, mode);
    element = std::isinf(error) ? unpredictable(element) : widened(element, error);
  }
}

void allow_late_dequantization(const Operator& product, const std::array<Dequantize, 2>& steps,
                               const Operands& operands, const Arithmetic& arithmetic,
                               BoundTensor& sums) {
  if (sums.sums.empty()) return;
  const Unfolded a = unfolded(steps[0], *operands[0]);
  const Unfolded b = unfolded(steps[1], *operands[1]);
  std::vector<SumScale> scales = sums.sums;
  if (a.reach || b.reach) {
    Operands reaches = operands;
    if (a.reach) reaches[0] = &*a.reach;
    if (b.reach) reaches[1] = &*b.reach;
    scales = std::move(evaluate(product, reaches, arithmetic)[0].sums);
  }
  for (Int i = 0; i < sums.size(); ++i)
    allow_late_dequantization(a, b, scales[i], arithmetic, i, sums);
}

Unfolding::Unfolding(const Dequantize& step, double common_grid) : grid(common_grid) {
  for (const double scale : step.scale.values) {
    if (scale != 0) least_scale = std::min(least_scale, std::abs(scale));
    greatest_scale = std::max(greatest_scale, std::abs(scale));
  }
}

void allow_late_dequantization(const Unfolding& a, const Unfolding& b, SumScale reach,
                               const Arithmetic& arithmetic, Int i, BoundTensor& sums) {
  const double magnitude = reach.magnitude;
  const Int terms = reach.terms;
  if (magnitude / (a.least_scale * b.least_scale) > arithmetic.format().max_finite / 2)
    sums[i] = unpredictable(sums[i]);
  // As in `Sum`: every partial sum of every form is then representable.
  if (sums[i].definite() && magnitude * arithmetic.unit_roundoff() <= a.grid * b.grid) return;
  // Beyond the roundings of a sum of n terms, a part of a term meets those of two zero points'
  // products, three corrections and two scales. The bound has gamma(n) of the true terms already.
  const double relative =
      arithmetic.gamma(terms + 7) * magnitude - arithmetic.gamma(terms) * sums.sums[i].magnitude;
  // An unscaled term may underflow.
  const bool flushes = arithmetic.numerics().subnormals != Subnormals::kept;
  const double underflow = flushes ? arithmetic.format().min_normal : ulp(0, arithmetic.type());
  sums[i] = arithmetic.in_range(
      widened(sums[i], std::max(relative, 0.0) + static_cast<double>(terms) * underflow *
                                                     a.greatest_scale * b.greatest_scale));
  sums.sums[i].magnitude = magnitude;
}

}  // namespace tensorcheck
