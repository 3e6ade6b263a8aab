#include "reference/kernels/functions.h"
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

}  // namespace tensorcheck
