#include "reference/kernels/functions.h"
#include "reference/kernels/gradients.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {

void compute(const LayerGradient& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  std::visit(
      [&](const auto& layer) {
        op.of_weights ? backward_weights(layer, *in[0], *in[1], arithmetic, y)
                      : backward_data(layer, *in[0], *in[1], arithmetic, y);
      },
      op.layer);
}

void compute(const BiasGradient& /*op*/, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  const Shape channels = y.shape();
  y = evaluate(Reduce{.axes = joined({0}, spatial_axes(in[0]->shape()))}, in, arithmetic)[0];
  y.type.shape = channels;
}

void compute(const UnaryGradient& op, const Operands& in, const Arithmetic& arithmetic,
             BoundTensor& y) {
  for (Int i = 0; i < y.size(); ++i)
    y[i] = gradient(op.function, (*in[0])[i], (*in[1])[i], op.from_result, arithmetic);
}

void compute(const Gradient& op, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  if (arithmetic.is_integer()) throw Unsupported("a gradient needs floating-point arithmetic");
  std::visit([&](const auto& kind) { differentiate(kind, {in, arithmetic, op.operand}, y); },
             op.of);
}

/// dx = dy where x > 0, else dy * slope. The gradient of a slope is the sum of dy * min(x, 0).
void differentiate(const Binary& /*prelu*/, const BackwardPass& pass, BoundTensor& dx) {
  const BoundTensor& x = pass.saved(0);
  const BoundTensor& slopes = pass.saved(1);
  const auto lists = slices(x.shape(), slopes.shape());
  for (Int s = 0; s < slopes.size(); ++s) {
    AnyOrderSum sum = pass.sum();
    for (const Int i : lists[s]) {
      const Real point = pass.real(x[i]);
      if (pass.operand == 1) {
        // A kernel may multiply by a mask last, when dy * x has overflowed.
        sum.add(pass.dy(i) * AnyOrder(point) * AnyOrder(0 > point));
      } else {
        dx[i] = where((point > 0).bound(), (*pass.in[0])[i],
                      (pass.dy(i) * pass.factor(slopes[s])).bound());
      }
    }
    if (pass.operand == 1) dx[s] = sum.total().bound();
  }
}

}  // namespace tensorcheck
