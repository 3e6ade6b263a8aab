#include "reference/kernels/functions.h"

#include "reference/bounds/elementary.h"
#include "reference/kernels/function_definitions.h"

namespace tensorcheck {

Bound apply(const Unary& op, const Bound& x, const Arithmetic& arithmetic) {
  if (arithmetic.is_integer()) return apply_to_integer(op, x, arithmetic);
  return definitions::value(op, Real(x, arithmetic)).bound();
}

Bound apply(const Binary& op, const Bound& a, const Bound& b, const Arithmetic& arithmetic) {
  if (arithmetic.is_integer()) return apply_to_integers(op, a, b, arithmetic);
  return definitions::formula(op, Real(a, arithmetic), Real(b, arithmetic)).bound();
}

Bound gradient(const Unary& op, const Bound& dy, const Bound& point, bool from_result,
               const Arithmetic& arithmetic) {
  const Real at(point, arithmetic);
  const Real factor =
      from_result ? definitions::slope_from_result(op, at) : definitions::slope(op, at);
  Bound dx = definitions::chained(at.with(dy), factor).bound();
  // The factors that it meets on the way are the point, at most twice, the parameters and small
  // constants. They may take dy past either end of the range before others bring it back.
  const double reach = 4 * (1 + point.magnitude()) * (1 + point.magnitude()) *
                       (1 + std::abs(op.alpha)) * (1 + std::abs(op.beta));
  if (!(reach * (1 + dy.magnitude()) <= arithmetic.format().max_finite))
    return hull(dx, Bound::anything());
  // dy may be divided by a point whose reciprocal overflows, or by a zero of either sign.
  if (!factor.bound().finite()) return hull(dx, Bound::anything());
  if (dy.magnitude() < reach * arithmetic.format().min_normal) {
    dx = widened(dx, (reach + factor.bound().magnitude()) * ulp(0, arithmetic.type()));
  }
  // Where the slope is zero, it may select zero rather than multiply.
  if (factor.bound().contains(0)) dx.include(0);
  return dx;
}

}  // namespace tensorcheck
