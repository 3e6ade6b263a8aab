// The gradients of softmax, the normalizations and prelu, as formulas that broadcast.

#include <vector>

#include "optimized/eigen/kernels.h"

namespace tensorcheck::eigen {
namespace {

/// For each of `count` owners, the sum of the terms that name it.
Array sums_by(const std::vector<Int>& owners, Int count, const Array& terms) {
  Array sums = Array::Zero(count);
  for (Int i = 0; i < terms.size(); ++i) sums[owners[i]] += terms[i];
  return sums;
}

/// For each element, which mean and variance it has.
std::vector<Int> statistics_offsets(const Normalization& op, const Shape& x) {
  if (op.kind == NormKind::batch) return broadcast_offsets(masked(x, 0b10), x);
  const Int count = element_count(op.statistics_shape(x));
  return broadcast_offsets({count, 1}, {count, count == 0 ? 0 : element_count(x) / count});
}

Array gradient_of(const Normalization& op, Int operand, const Operands& in) {
  const Shape& shape = in[0].shape;
  const Array& dy = in[0].array;
  const std::vector<Int> owners = statistics_offsets(op, shape);
  const std::vector<Int> channels =
      broadcast_offsets(masked(shape, Int{1} << op.channel_axis(shape)), shape);
  const Array& variance = in[1 + op.variance_operand()].array;
  const Array deviation = (variance + static_cast<float>(op.epsilon)).sqrt().eval()(owners);
  Array normalized = in[1].array;
  if (!op.rms) normalized -= in[1 + op.mean_operand()].array(owners);
  normalized /= deviation;
  if (operand > 0) {
    return sums_by(channels, shape[op.channel_axis(shape)],
                   op.scale && operand == 1 ? Array(dy * normalized) : dy);
  }
  const Array scaled = op.scale ? Array(dy * in[2].array(channels)) : dy;
  if (op.statistics == Statistics::given || dy.size() == 0) return scaled / deviation;
  const Int population = dy.size() / variance.size();
  const auto mean = [&](const Array& terms) -> Array {
    return sums_by(owners, variance.size(), terms)(owners) / static_cast<float>(population);
  };
  const Array centred = op.rms ? scaled : Array(scaled - mean(scaled));
  return (centred - normalized * mean(scaled * normalized)) / deviation;
}

Array gradient_of(const Softmax& op, Int /*operand*/, const Operands& in) {
  const Shape rows = masked(in[0].shape, ~(Int{1} << op.axis));
  const std::vector<Int> owners = broadcast_offsets(rows, in[0].shape);
  const Array& y = in[1].array;
  const Array own = op.logarithm ? in[0].array : Array(in[0].array * y);
  const Array totals = sums_by(owners, element_count(rows), own);
  return own - (op.logarithm ? apply(Unary{UnaryFunction::exp}, y) : y) * totals(owners);
}

Array gradient_of(const Binary& /*prelu*/, Int operand, const Operands& in) {
  const Array& dy = in[0].array;
  const Array& x = in[1].array;
  const std::vector<Int> owners = broadcast_offsets(in[2].shape, in[1].shape);
  if (operand == 0) return (x > 0).select(dy, dy * in[2].array(owners));
  return sums_by(owners, in[2].array.size(), dy * (x > 0).select(0, x));
}

}  // namespace

void run(const Gradient& op, const Operands& in, Values& y) {
  std::visit(
      [&](const auto& kind) {
        if constexpr (requires { differentiate(kind, in, y); }) {
          differentiate(kind, in, y);
        } else {
          y.array = gradient_of(kind, op.operand, in);
        }
      },
      op.of);
}

Step gradient_step(const Operator& op) { return step_among<Gradient>(op); }

}  // namespace tensorcheck::eigen
