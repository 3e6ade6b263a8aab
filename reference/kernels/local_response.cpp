#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/bounds/elementary.h"
#include "reference/kernels/gradients.h"

namespace tensorcheck {
namespace {

/// Sums `terms`, of which each element of `shape` has one, over the neighbourhood of element `i`.
AnyOrderSum sum_around(const LocalResponse& op, const Shape& shape, Int i,
                       const std::vector<AnyOrder>& terms, const Arithmetic& arithmetic) {
  Index corner = unflatten(shape, i);
  Shape sizes(shape.size(), 1);
  for (const Int d : op.axes(shape)) {
    const Int end = std::min(corner[d] + op.reach() + 1, shape[d]);
    corner[d] = std::max<Int>(corner[d] - op.reach(), 0);
    sizes[d] = end - corner[d];
  }
  AnyOrderSum sum(arithmetic);
  const Int first = flat_index(shape, corner);
  for (const Int offset : strided_offsets(sizes, row_major_strides(shape)))
    sum.add(terms[first + offset]);
  return sum;
}

/// alpha / n.
AnyOrder weight_of_squares(const LocalResponse& op, const Shape& shape, const Real& like) {
  const double cells = std::pow(static_cast<double>(op.size), op.axes(shape).size());
  return AnyOrder(like.constant(op.alpha)) * AnyOrder(1 / like.constant(cells));
}

/// For each element, bias + alpha / n * the sum of x^2 around it.
std::vector<Real> energies_of(const LocalResponse& op, const BoundTensor& x,
                              const Arithmetic& arithmetic) {
  const Real bias = Real({}, arithmetic).constant(op.bias);
  const AnyOrder weight = weight_of_squares(op, x.shape(), bias);
  std::vector<AnyOrder> squares;
  squares.reserve(x.size());
  for (const Bound& element : x.elements) {
    const AnyOrder factor(bias.with(element));
    squares.push_back(weight * factor * factor);
  }
  std::vector<Real> energies;
  energies.reserve(x.size());
  for (Int i = 0; i < x.size(); ++i) {
    energies.push_back(bias.with(
        sum_around(op, x.shape(), i, squares, arithmetic).add(AnyOrder(bias)).total().bound()));
  }
  return energies;
}

/// energy^-beta. Kernels also divide by the opposite power, and take the usual 3/4 by square roots.
AnyOrder damping_by(const Real& energy, double beta) {
  Bound result = hull(pow(energy, energy.constant(-beta)).bound(),
                      (1 / pow(energy, energy.constant(beta))).bound());
  if (beta == 0.75) {
    result = hull(result, (1 / sqrt(sqrt(energy * energy * energy))).bound());
    result = hull(result, sqrt(1 / (sqrt(energy) * energy)).bound());
  }
  // Those forms and the gradient go through powers up to this one, which must stay in range.
  const double power = std::max(std::abs(beta) + 1, 3.0);
  const double extreme = std::max(energy.bound().high, 1 / energy.bound().low);
  const bool in_range = energy.bound().low > 0 &&
                        std::pow(extreme, power) * energy.arithmetic().format().min_normal < 1;
  return AnyOrder(energy.with(in_range ? result : hull(result, Bound::anything())));
}

}  // namespace

void compute(const LocalResponse& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  if (arithmetic.is_integer()) throw Unsupported("normalization needs floating-point arithmetic");
  const BoundTensor& x = *in[0];
  const std::vector<Real> energies = energies_of(op, x, arithmetic);
  for (Int i = 0; i < y.size(); ++i)
    y[i] = (AnyOrder(Real(x[i], arithmetic)) * damping_by(energies[i], op.beta)).bound();
}

/// With e the energy, dx = dy e^-beta - 2 beta alpha / n * x * the sum of dy x e^-beta / e around
/// it.
void differentiate(const LocalResponse& op, const BackwardPass& pass, BoundTensor& dx) {
  const BoundTensor& x = pass.saved();
  const std::vector<Real> energies = energies_of(op, x, pass.arithmetic);
  std::vector<AnyOrder> direct;
  std::vector<AnyOrder> through_energy;
  direct.reserve(x.size());
  through_energy.reserve(x.size());
  for (Int i = 0; i < x.size(); ++i) {
    direct.push_back(pass.dy(i) * damping_by(energies[i], op.beta));
    through_energy.push_back(direct[i] * pass.factor(x[i]) * AnyOrder(1 / energies[i]));
  }
  const Real exponent = pass.real({}).constant(-2 * op.beta);
  const AnyOrder weight = AnyOrder(exponent) * weight_of_squares(op, x.shape(), exponent);
  for (Int i = 0; i < x.size(); ++i) {
    const AnyOrder around = sum_around(op, x.shape(), i, through_energy, pass.arithmetic).total();
    dx[i] = pass.sum().add(direct[i]).add(weight * pass.factor(x[i]) * around).total().bound();
  }
}

}  // namespace tensorcheck
