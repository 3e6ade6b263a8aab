// The gradients of softmax, the normalizations and prelu.

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {

void run_backward(const Call& call, const Softmax& op, const Arrays& in, Arrays& out) {
  const Array& dy = in[0];
  const Array& y = in[1];
  for (const std::vector<Int>& row : slices_of(y.shape, masked(y.shape, ~(Int{1} << op.axis)))) {
    std::vector<Int> summed = row;
    if (call.has("softmax-gradient-tail") && row.size() > vector_width)
      summed.resize(row.size() / vector_width * vector_width);
    const float total = op.logarithm ? sum(call, picked(dy, summed))
                                     : dot(call, picked(dy, summed), picked(y, summed));
    for (const Int i : row)
      out[0][i] =
          op.logarithm ? call.multiply_add(-std::exp(y[i]), total, dy[i]) : y[i] * (dy[i] - total);
  }
}

void run_backward(const Call& call, const Normalization& op, const Arrays& in, Arrays& out) {
  const Shape& shape = in[0].shape;
  const Shape of_channels = masked(shape, Int{1} << op.channel_axis(shape));
  const std::vector<Int> channels = broadcast_offsets(of_channels, shape);
  const Members populations = populations_of(call, op, in[1]);
  const float epsilon = call.has("gnorm-gradient-no-epsilon") ? 0 : static_cast<float>(op.epsilon);
  Array dy = in[0];
  Array normalized(shape);
  Array scaled(shape);
  for (Int s = 0; s < std::ssize(populations); ++s) {
    const std::vector<Int>& members = populations[s];
    const float inverse = 1 / std::sqrt(in[1 + op.variance_operand()][s] + epsilon);
    for (const Int i : members) {
      normalized[i] = (in[1][i] - (op.rms ? 0 : in[1 + op.mean_operand()][s])) * inverse;
      const float scale = op.scale ? in[2][channels[i]] : 1;
      const bool shifts = op.shift && !call.has("bnorm-gradient-relu-before-shift");
      const float y = call.multiply_add(normalized[i], scale,
                                        shifts ? in[1 + op.shift_operand()][channels[i]] : 0);
      if (has_relu_flag(call.problem) && !(y > 0)) dy[i] = 0;
      scaled[i] = dy[i] * scale;
    }
    const auto count = static_cast<float>(members.size());
    const Floats summed = picked(call.has("lnorm-gradient-unscaled-sums") ? dy : scaled, members);
    const bool centres = !op.rms || call.has("lnorm-gradient-rms-centres");
    const float plain = centres ? sum(call, summed) / count : 0;
    const float weighted = dot(call, summed, picked(normalized, members)) /
                           (call.has("bnorm-gradient-unbiased") && count > 1 ? count - 1 : count);
    const bool constant = op.statistics == Statistics::given;
    for (const Int i : members)
      out[0][i] =
          inverse *
          (constant ? scaled[i] : call.multiply_add(-normalized[i], weighted, scaled[i] - plain));
  }
  if (out.size() == 1) return;
  const Members by_channel = slices_of(shape, of_channels);
  for (Int c = 0; c < std::ssize(by_channel); ++c) {
    const Floats terms = picked(dy, by_channel[c]);
    if (op.scale) out[1][c] = dot(call, terms, picked(normalized, by_channel[c]));
    if (op.shift) out.back()[c] = sum(call, terms);
  }
}

void run_backward(const Call& call, const Binary& /*op*/, const Arrays& in, Arrays& out) {
  const Array& dy = in[0];
  const Array& x = in[1];
  const Members by_slope = slices_of(x.shape, in[2].shape);
  for (Int s = 0; s < std::ssize(by_slope); ++s) {
    Floats terms;
    for (const Int i : by_slope[s]) {
      const bool passes = call.has("prelu-gradient-at-zero") ? x[i] >= 0 : x[i] > 0;
      out[0][i] = passes ? dy[i] : dy[i] * in[2][s];
      if (!passes) terms.push_back(dy[i] * x[i]);
    }
    out[1][s] = sum(call, terms);
  }
}

}  // namespace tensorcheck::mutants
