#include <algorithm>

#include "reference/bounds/real.h"
#include "reference/bounds/sum.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// The two cells around a sample, and their weights in units of 1 / numerator.
struct Neighbours {
  std::array<Int, 2> cell;
  std::array<Int, 2> weight;
  bool inside;  ///< The sample lies less than a cell outside the input.

  Int nearest() const { return cell[weight[1] >= weight[0] ? 1 : 0]; }
};

Neighbours neighbours(const ResizeAxis& axis, Int output, Int size) {
  const Int position = output * axis.denominator + axis.offset;
  const Int fraction = (position % axis.numerator + axis.numerator) % axis.numerator;
  const Int cell = (position - fraction) / axis.numerator;
  return {{std::clamp<Int>(cell, 0, size - 1), std::clamp<Int>(cell + 1, 0, size - 1)},
          {axis.numerator - fraction, fraction},
          cell >= -1 && cell < size};
}

/// TOSA bounds the error by the largest input: 20 ulp of it, or 0.6%.
double allowed_error(const BoundTensor& x, const Arithmetic& arithmetic) {
  double largest = arithmetic.format().min_normal;
  for (const Bound& element : x.elements) {
    largest = element.finite() ? std::max(largest, element.magnitude()) : infinity;
  }
  return largest * std::max(40 * arithmetic.unit_roundoff(), 0.006);
}

}  // namespace

void compute(const Resize& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const BoundTensor& x = *in[0];
  const double error = arithmetic.is_integer() ? 0 : allowed_error(x, arithmetic);
  const auto unit = static_cast<double>(op.axes[0].numerator * op.axes[1].numerator);
  Index at(4);
  for (Int i = 0; i < y.size(); ++i, advance(at, y.shape())) {
    const Neighbours rows = neighbours(op.axes[0], at[1], x.shape()[1]);
    const Neighbours columns = neighbours(op.axes[1], at[2], x.shape()[2]);
    const auto cell = [&](Int row, Int column) {
      return x[((at[0] * x.shape()[1] + row) * x.shape()[2] + column) * x.shape()[3] + at[3]];
    };
    if (op.interpolation == Interpolation::nearest) {
      y[i] = cell(rows.nearest(), columns.nearest());
    } else {
      Sum whole(arithmetic);
      Bound real;
      for (const int r : {0, 1}) {
        for (const int c : {0, 1}) {
          const Int weight = rows.weight[r] * columns.weight[c];
          if (weight == 0) continue;
          const Bound value = cell(rows.cell[r], columns.cell[c]);
          if (arithmetic.is_integer()) {
            Bound term = unrounded_product(value, Bound::exactly_integer(weight));
            term.integer = static_cast<Int>(WideInt{value.integer} * weight);
            whole.add(term, DType::s64);
          } else {
            real = unrounded_sum(real, unrounded_product(value, Bound::exactly(weight / unit)));
          }
        }
      }
      y[i] = arithmetic.is_integer() ? whole.total() : arithmetic.in_range(widened(real, error));
      if (error == infinity && real.has_numbers()) y[i] = unpredictable(y[i]);
    }
    if (!rows.inside || !columns.inside) y[i] = unpredictable(y[i]);
  }
}

}  // namespace tensorcheck
