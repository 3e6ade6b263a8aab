#include "reference/kernels/kernels.h"

namespace tensorcheck {

void compute(const Shuffle& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const BoundTensor& x = *in[0];
  const Int group_size = op.group_size(x.shape());
  const Int inner = element_count(dims(x.shape(), op.axis + 1, rank(x.shape())));
  for (Int i = 0; i < y.size(); ++i) {
    const Int to = i / inner % x.shape()[op.axis];
    const Int from = to % op.groups * group_size + to / op.groups;
    y[i] = converted(x[i + (from - to) * inner], x.type.dtype, arithmetic.type(),
                     arithmetic.numerics());
  }
}

}  // namespace tensorcheck
