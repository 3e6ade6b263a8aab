#include <numbers>

#include "reference/bounds/sum.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// scale * cos(2 pi (k / n - quarters / 4)) for each k below n. It is exact on the axes.
BoundTensor cosines(Int n, Int quarters, double scale) {
  BoundTensor table(TensorType{DType::f64, {n}});
  for (Int k = 0; k < n; ++k) {
    const double cosine = std::cos(std::numbers::pi / 2 * (4.0 * k / n - quarters));
    table[k] = Bound::exactly(scale * (4 * k % n == 0 ? std::nearbyint(cosine) : cosine));
  }
  return table;
}

}  // namespace

void compute(const Fourier& op, const Operands& in, const Arithmetic& arithmetic,
             std::vector<BoundTensor>& results) {
  if (arithmetic.is_integer()) throw Unsupported("a Fourier transform needs floating point");
  const Int height = in[0]->shape()[1];
  const Int width = in[0]->shape()[2];
  const Int turn = height * width;
  const double sign = op.inverse ? -1 : 1;
  const BoundTensor cos_table = cosines(turn, 0, 1);
  const BoundTensor sin_table = cosines(turn, 1, sign);
  const BoundTensor minus_sin_table = cosines(turn, 1, -sign);
  const Factor cos(cos_table);
  const Factor sin(sin_table);
  const Factor minus_sin(minus_sin_table);
  const Factor x_real(*in.front());
  const Factor x_imaginary(*in.back());
  Index at(3);
  for (Int i = 0; i < results[0].size(); ++i, advance(at, results[0].shape())) {
    Sum real(arithmetic);
    Sum imaginary(arithmetic);
    for (Int j = 0; j < turn; ++j) {
      const Int angle =
          (j / width * at[1] % height * width + j % width * at[2] % width * height) % turn;
      const Int element = at[0] * turn + j;
      real.add(x_real, element, cos, angle);
      imaginary.add(x_real, element, minus_sin, angle);
      if (in.size() == 1) continue;
      real.add(x_imaginary, element, sin, angle);
      imaginary.add(x_imaginary, element, cos, angle);
    }
    store(results[0], i, real);
    store(results[1], i, imaginary);
    // Whether an infinity meets a coefficient of exactly zero depends on the algorithm.
    for (BoundTensor& y : results) {
      if (!y[i].finite()) y[i] = unpredictable(y[i]);
    }
  }
}

}  // namespace tensorcheck
