#pragma once

#include <vector>

#include "reference/bounds/any_order.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {

/// The operands of a `Gradient`, as factors.
struct BackwardPass {
  const Operands& in;
  const Arithmetic& arithmetic;
  Int operand;  ///< Whose gradient is wanted.

  const BoundTensor& saved(Int position = 0) const { return *in[position + 1]; }
  Real real(const Bound& bound) const { return {bound, arithmetic}; }
  AnyOrder factor(const Bound& bound) const { return AnyOrder(real(bound)); }
  AnyOrder dy(Int i) const { return factor((*in[0])[i]); }
  AnyOrder one_over(Int count) const {
    return AnyOrder(1 / real({}).constant(static_cast<double>(count)));
  }
  AnyOrderSum sum() const { return AnyOrderSum(arithmetic); }
};

// Each fills `dx`, the gradient that is wanted.

void differentiate(const Pool& pool, const BackwardPass& pass, BoundTensor& dx);
void differentiate(const Resample& op, const BackwardPass& pass, BoundTensor& dx);
void differentiate(const Softmax& op, const BackwardPass& pass, BoundTensor& dx);
void differentiate(const Normalization& norm, const BackwardPass& pass, BoundTensor& dx);
void differentiate(const LocalResponse& op, const BackwardPass& pass, BoundTensor& dx);
void differentiate(const Binary& prelu, const BackwardPass& pass, BoundTensor& dx);

/// The share of `dy` for one of several cells, of which a kernel may choose any. The value goes to
/// the `first`.
inline Bound share_of_choice(const Bound& dy, bool first) {
  return first ? hull(dy, Bound()) : hull(Bound(), dy);
}

}  // namespace tensorcheck
