// The operators that map or move elements.

#include <algorithm>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {

void run(const Call& call, const Unary& op, const Arrays& in, Arrays& out) {
  for (Int i = 0; i < out[0].size(); ++i) out[0][i] = value_of(call, op, in[0][i]);
}

void run(const Call& call, const Binary& op, const Arrays& in, Arrays& out) {
  const std::vector<Int> a = broadcast_offsets(in[0].shape, out[0].shape);
  const std::vector<Int> b = broadcast_offsets(in[1].shape, out[0].shape);
  for (Int i = 0; i < out[0].size(); ++i) {
    const Int j = call.has("binary-broadcast-modulo") ? i % in[1].size() : b[i];
    out[0][i] = value_of(call, op.function, in[0][a[i]], in[1][j]);
  }
}

void run(const Call&, const Select&, const Arrays& in, Arrays& out) {
  const std::vector<Int> a = broadcast_offsets(in[0].shape, out[0].shape);
  const std::vector<Int> b = broadcast_offsets(in[1].shape, out[0].shape);
  const std::vector<Int> condition = broadcast_offsets(in[2].shape, out[0].shape);
  for (Int i = 0; i < out[0].size(); ++i)
    out[0][i] = in[2][condition[i]] != 0 ? in[0][a[i]] : in[1][b[i]];
}

void run(const Call&, const Cast&, const Arrays& in, Arrays& out) { out[0] = in[0]; }

void run(const Call& call, const WeightedSum& op, const Arrays& in, Arrays& out) {
  const Floats weights(op.weights.begin(), op.weights.end());
  Floats values(in.size());
  const std::size_t first = call.has("sum-groups-of-inputs") ? (in.size() - 1) / 16 * 16 : 0;
  for (Int i = 0; i < out[0].size(); ++i) {
    std::ranges::transform(in, values.begin(), [&](const Array& x) { return x[i]; });
    out[0][i] = dot(call, std::span(weights).subspan(first), std::span(values).subspan(first));
  }
}

void run(const Call& call, const Concat& op, const Arrays& in, Arrays& out) {
  const Int whole = out[0].size_from(op.axis);
  Int start = 0;
  for (Int part = 0; part < std::ssize(in); ++part) {
    if (call.has("concat-mask-of-inputs") && part >= 32) break;
    const Int length = in[part].size_from(op.axis);
    if (call.has("concat-equal-parts")) start = std::min(part * length, whole - length);
    for (Int i = 0; i < in[part].size(); ++i)
      out[0][i / length * whole + start + i % length] = in[part][i];
    start += length;
  }
}

}  // namespace tensorcheck::mutants
