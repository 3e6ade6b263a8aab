// Local response normalization and shuffling.

#include <algorithm>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

std::vector<Int> neighbours_of(const LocalResponse& op, const Shape& shape, Int i) {
  const std::vector<Int> strides = row_major_strides(shape);
  std::vector<Int> places{i};
  for (const Int d : op.axes(shape)) {
    const Int at = i / strides[d] % shape[d];
    std::vector<Int> further;
    for (Int step = -std::min(op.reach(), at); step <= op.reach() && at + step < shape[d]; ++step) {
      for (const Int place : places) further.push_back(place + step * strides[d]);
    }
    places = further;
  }
  return places;
}

float cells_of(const LocalResponse& op, const Shape& shape) {
  return static_cast<float>(std::pow(op.size, op.axes(shape).size()));
}

float energy_at(const Call& call, const LocalResponse& op, const Array& x, Int i) {
  const Floats around = picked(x, neighbours_of(op, x.shape, i));
  const float cells =
      call.has("lrn-edge-divisor") ? static_cast<float>(around.size()) : cells_of(op, x.shape);
  return call.multiply_add(static_cast<float>(op.alpha), dot(call, around, around) / cells,
                           static_cast<float>(op.bias));
}

}  // namespace

void run(const Call& call, const LocalResponse& op, const Arrays& in, Arrays& out) {
  for (Int i = 0; i < in[0].size(); ++i)
    out[0][i] = in[0][i] / std::pow(energy_at(call, op, in[0], i), static_cast<float>(op.beta));
}

void run_backward(const Call& call, const LocalResponse& op, const Arrays& in, Arrays& out) {
  const Array& x = in[1];
  Array through_energy(x.shape);
  for (Int i = 0; i < x.size(); ++i) {
    const float energy = energy_at(call, op, x, i);
    out[0][i] = in[0][i] * std::pow(energy, static_cast<float>(-op.beta));
    through_energy[i] = out[0][i] * x[i] / energy;
  }
  const float beta = call.has("lrn-gradient-usual-beta") ? 0.75F : static_cast<float>(op.beta);
  const float weight = 2 * static_cast<float>(op.alpha) * beta / cells_of(op, x.shape);
  for (Int i = 0; i < x.size(); ++i)
    out[0][i] -= sum(call, picked(through_energy, neighbours_of(op, x.shape, i))) * x[i] * weight;
}

void run(const Call& /*call*/, const Shuffle& op, const Arrays& in, Arrays& out) {
  const Shape& shape = in[0].shape;
  const Int size = shape[op.axis] / op.groups;
  for (Int i = 0; i < in[0].size(); ++i) {
    Index at = unflatten(shape, i);
    at[op.axis] = at[op.axis] % size * op.groups + at[op.axis] / size;
    out[0][flat_index(shape, at)] = in[0][i];
  }
}

void run_backward(const Call& call, const Shuffle& op, const Arrays& in, Arrays& out) {
  run(call, call.has("shuffle-gradient-not-inverted") ? op : op.inverse(in[0].shape), in, out);
}

}  // namespace tensorcheck::mutants
