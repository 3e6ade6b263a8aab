#include <utility>

#include "reference/bounds/sum.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {
namespace {

/// One product of the convolution, as flat positions within a plane of x, w and y.
struct Tap {
  Int x;
  Int w;
  Int y;
};

Shape plane(const Shape& shape) { return dims(shape, 2, rank(shape)); }

/// All taps that miss the padding, listed under the position that `key` names.
std::vector<std::vector<Tap>> taps_by(Int Tap::* key, Int positions, const Conv& conv,
                                      const Shape& x, const Shape& w, const Shape& y) {
  const Shape windows = plane(conv.transposed ? x : y);
  const Shape cells = plane(conv.transposed ? y : x);
  const Shape kernel = plane(w);
  std::vector<std::vector<Tap>> taps(positions);
  Index window(windows.size());
  Index tap(kernel.size());
  const Int kernel_size = element_count(kernel);
  for (Int o = 0; o < element_count(windows); ++o, advance(window, windows)) {
    for (Int k = 0; k < kernel_size; ++k, advance(tap, kernel)) {
      Int cell = 0;
      bool inside = true;
      for (Int d = 0; d < rank(cells) && inside; ++d) {
        const Int position = conv.window[d].position(window[d], tap[d]);
        inside = position >= 0 && position < cells[d];
        cell = cell * cells[d] + position;
      }
      const Tap found = conv.transposed ? Tap{o, k, cell} : Tap{cell, k, o};
      if (inside) taps[found.*key].push_back(found);
    }
  }
  return taps;
}

/// The sizes of a convolution, and where its planes begin.
struct Planes {
  Planes(const Conv& conv, const Shape& x, const Shape& w, const Shape& y)
      : batch(x[0]),
        inputs(x[1]),
        outputs(y[1]),
        group_inputs(w[1]),
        group_outputs(y[1] / conv.groups),
        x_size(element_count(plane(x))),
        w_size(element_count(plane(w))),
        y_size(element_count(plane(y))) {}

  Int x(Int n, Int c) const { return (n * inputs + c) * x_size; }
  Int w(Int o, Int c_in_group) const { return (o * group_inputs + c_in_group) * w_size; }
  Int y(Int n, Int o) const { return (n * outputs + o) * y_size; }
  Int first_input(Int o) const { return o / group_outputs * group_inputs; }

  Int batch, inputs, outputs, group_inputs, group_outputs, x_size, w_size, y_size;
};

}  // namespace

void compute(const Conv& conv, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const Factor x(*in[0]);
  const Factor w(*in[1]);
  const Planes at(conv, in[0]->shape(), in[1]->shape(), y.shape());
  const auto taps = taps_by(&Tap::y, at.y_size, conv, in[0]->shape(), in[1]->shape(), y.shape());
  // TOSA allows fast algorithms, so by default its bound takes the largest input for each one
  // (tosa_reference_check_dotproduct): one NaN or infinity may then spoil every output.
  const bool may_spread =
      arithmetic.numerics().accuracy == Accuracy::tosa && is_float(y.type.dtype) && !x.finite();
  for (Int n = 0; n < at.batch; ++n) {
    for (Int o = 0; o < at.outputs; ++o) {
      const Int first = at.first_input(o);
      for (Int p = 0; p < at.y_size; ++p) {
        Sum sum(arithmetic);
        for (const Tap& tap : taps[p]) {
          for (Int c = 0; c < at.group_inputs; ++c) {
            sum.add(x, at.x(n, first + c) + tap.x, w, at.w(o, c) + tap.w);
          }
        }
        if (in.size() == 3) sum.add((*in[2])[o], in[2]->type.dtype);
        if (may_spread || (!w.finite() && std::ssize(taps[p]) < at.w_size)) sum.allow_nan();
        store(y, at.y(n, o) + p, sum);
      }
    }
  }
}

void backward_data(const Conv& conv, const BoundTensor& dy, const BoundTensor& w,
                   const Arithmetic& arithmetic, BoundTensor& dx) {
  const Factor gradient(dy);
  const Factor weights(w);
  const Planes at(conv, dx.shape(), w.shape(), dy.shape());
  const auto taps = taps_by(&Tap::x, at.x_size, conv, dx.shape(), w.shape(), dy.shape());
  for (Int n = 0; n < at.batch; ++n) {
    for (Int c = 0; c < at.inputs; ++c) {
      const Int first = c / at.group_inputs * at.group_outputs;
      const Int c_in_group = c % at.group_inputs;
      for (Int p = 0; p < at.x_size; ++p) {
        Sum sum(arithmetic);
        for (const Tap& tap : taps[p]) {
          for (Int o = first; o < first + at.group_outputs; ++o) {
            sum.add(gradient, at.y(n, o) + tap.y, weights, at.w(o, c_in_group) + tap.w);
          }
        }
        if (!weights.finite() && std::ssize(taps[p]) < at.w_size) sum.allow_nan();
        store(dx, at.x(n, c) + p, sum);
      }
    }
  }
}

void backward_weights(const Conv& conv, const BoundTensor& dy, const BoundTensor& x,
                      const Arithmetic& arithmetic, BoundTensor& dw) {
  const Factor gradient(dy);
  const Factor input(x);
  const Planes at(conv, x.shape(), dw.shape(), dy.shape());
  const auto taps = taps_by(&Tap::w, at.w_size, conv, x.shape(), dw.shape(), dy.shape());
  const bool meets_padding_safely = gradient.finite() && input.finite();
  for (Int o = 0; o < at.outputs; ++o) {
    for (Int c = 0; c < at.group_inputs; ++c) {
      const Int channel = at.first_input(o) + c;
      for (Int k = 0; k < at.w_size; ++k) {
        Sum sum(arithmetic);
        for (Int n = 0; n < at.batch; ++n) {
          for (const Tap& tap : taps[k]) {
            sum.add(gradient, at.y(n, o) + tap.y, input, at.x(n, channel) + tap.x);
          }
        }
        if (!meets_padding_safely) sum.allow_nan();
        store(dw, at.w(o, c) + k, sum);
      }
    }
  }
}

}  // namespace tensorcheck
