// The gradients of softmax, the normalizations and prelu. Their factors and sums are those of
// reference/kernels, for whole tensors.

#include <variant>

#include "reference/fast/inner/any_order.h"
#include "reference/fast/inner/kernels.h"

namespace tensorcheck::fast {
namespace {

Inner gradient_of(const Softmax& softmax, const Gradient& op, const InnerOperands& in) {
  const InnerAnyOrder dy(in[0]);
  const InnerAnyOrder probability(softmax.logarithm ? exp(in[1]) : in[1]);
  const InnerAnyOrder own = softmax.logarithm ? dy : dy * probability;
  return (own + probability * -own.total(masked(op.shape, ~(Int{1} << softmax.axis)))).bound();
}

Inner gradient_of(const Binary& /*prelu*/, const Gradient& op, const InnerOperands& in) {
  const InnerAnyOrder dy(in[0]);
  const Inner& x = in[1];
  if (op.operand == 0) return where(x > 0, in[0], (dy * InnerAnyOrder(in[2])).bound());
  return (dy * InnerAnyOrder(x) * InnerAnyOrder(0 > x)).total(op.shape).bound();
}

/// In the shapes of an `Arrangement`.
InnerAnyOrder arranged_gradient(const Normalization& norm, Int operand, const InnerOperands& in) {
  const Arrangement shapes = arrangement_of(norm, in[0].shape());
  const InnerAnyOrder dy(in[0].reshaped(shapes.elements));
  if (operand > (norm.scale ? 1 : 0)) return dy.total(shapes.channels);

  const auto statistic = [&](Int position) { return in[1 + position].reshaped(shapes.statistics); };
  const auto centred = [&] {
    const Inner x = in[1].reshaped(shapes.elements);
    return InnerAnyOrder(norm.rms ? x : x - statistic(norm.mean_operand()));
  };
  const InnerAnyOrder r(1 / sqrt(norm.epsilon + statistic(norm.variance_operand())));
  if (operand == 1) return (dy * centred() * r).total(shapes.channels);

  const InnerAnyOrder g = norm.scale ? dy * InnerAnyOrder(in[2].reshaped(shapes.channels)) : dy;
  if (norm.statistics == Statistics::given) return r * g;
  const Int count = in[0].size() / element_count(shapes.statistics);
  const InnerAnyOrder share =
      r * one_over(Numbers({}, static_cast<double>(count)), in[0].arithmetic());
  const InnerAnyOrder d = centred();
  const InnerAnyOrder dx = r * g + d * (-(g * d).total(shapes.statistics) * share * r * r);
  return norm.rms ? dx : dx + -g.total(shapes.statistics) * share;
}

Inner gradient_of(const Normalization& norm, const Gradient& op, const InnerOperands& in) {
  return arranged_gradient(norm, op.operand, in).bound().reshaped(op.shape);
}

}  // namespace

Inner compute(const Gradient& op, const InnerOperands& in, const Shape& shape) {
  return std::visit(
      [&](const auto& kind) {
        if constexpr (requires { differentiate(kind, in, shape); }) {
          return differentiate(kind, in, shape);
        } else {
          return gradient_of(kind, op, in);
        }
      },
      op.of);
}

}  // namespace tensorcheck::fast
