#include "reference/bounds/real.h"
#include "reference/bounds/sum.h"
#include "reference/kernels/functions.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {

void compute(const Unary& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  for (Int i = 0; i < y.size(); ++i) y[i] = apply(op, (*in[0])[i], arithmetic);
}

void compute(const Binary& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const auto a = broadcast_offsets(in[0]->shape(), y.shape());
  const auto b = broadcast_offsets(in[1]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) y[i] = apply(op, (*in[0])[a[i]], (*in[1])[b[i]], arithmetic);
}

void compute(const Select&, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const auto if_true = broadcast_offsets(in[0]->shape(), y.shape());
  const auto if_false = broadcast_offsets(in[1]->shape(), y.shape());
  const auto condition = broadcast_offsets(in[2]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    y[i] = where((*in[2])[condition[i]], (*in[0])[if_true[i]], (*in[1])[if_false[i]]);
  }
}

void compute(const Cast&, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  y = converted(*in[0], y.type.dtype, arithmetic.numerics());
}

void compute(const Narrow& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  for (Int i = 0; i < y.size(); ++i) y[i] = arithmetic.narrowed((*in[0])[i], op.dtype);
}

void compute(const WeightedSum& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  if (arithmetic.is_integer()) throw Unsupported("a weighted sum needs floating-point arithmetic");
  for (Int i = 0; i < y.size(); ++i) {
    Sum sum(arithmetic);
    for (std::size_t k = 0; k < in.size(); ++k) {
      const Real x((*in[k])[i], arithmetic);
      Bound term = (op.weights[k] * x).bound();
      // A fused product does not overflow by itself. The sum allows for one that does, since it
      // allows the overflow of its terms of one sign.
      if (x.bound().finite() && !term.finite())
        term = fusable_product(x.constant(op.weights[k]).bound(), x.bound());
      sum.add(term, arithmetic.type());
    }
    y[i] = sum.total();
  }
}

}  // namespace tensorcheck
