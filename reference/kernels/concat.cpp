#include "reference/kernels/kernels.h"

namespace tensorcheck {

void compute(const Concat& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const Int blocks = element_count(dims(y.shape(), 0, op.axis));
  Int next = 0;
  for (Int block = 0; block < blocks; ++block) {
    for (const BoundTensor* x : in) {
      const Int length = x->size() / blocks;
      for (Int i = block * length; i < (block + 1) * length; ++i) {
        y[next++] = converted((*x)[i], x->type.dtype, y.type.dtype, arithmetic.numerics());
      }
    }
  }
}

}  // namespace tensorcheck
