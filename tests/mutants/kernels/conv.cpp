// Convolution, deconvolution and inner product, with their gradients.

#include <algorithm>
#include <map>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

/// A cell of the source meets a cell of the result through a tap of the kernel.
struct Link {
  Int source;
  Int result;
  Int tap;
};

struct Geometry {
  Int batch;
  Int groups;
  Int inputs;   ///< Of a group.
  Int outputs;  ///< Of a group.
  Int source_cells;
  Int result_cells;
  Int taps;
  std::vector<Link> links;

  Int source_at(Int n, Int channel) const { return (n * groups * inputs + channel) * source_cells; }
  Int result_at(Int n, Int channel) const {
    return (n * groups * outputs + channel) * result_cells;
  }
  Int weight_at(Int output, Int input) const { return (output * inputs + input) * taps; }

  std::vector<std::vector<Link>> links_by(Int Link::* key, Int count) const {
    std::vector<std::vector<Link>> lists(count);
    for (const Link& link : links) lists[link.*key].push_back(link);
    return lists;
  }
};

WindowAxis axis_of(const Call& call, const Conv& op, Int d, Int taps) {
  WindowAxis axis = op.window[d];
  if (call.has("conv-padding-sides")) axis.pad_before = axis.pad_after;
  if (call.has("conv-stride-for-dilation")) std::swap(axis.stride, axis.dilation);
  if (call.has("conv-strides-reversed")) axis.stride = op.window.rbegin()[d].stride;
  if (call.has("conv-pointwise-padding") && taps == 1) axis.pad_before = 0;
  if (call.has("conv-data-gradient-dilation") && call.problem.pass == Pass::backward_data)
    axis.dilation = 1;
  if (call.has("deconv-crop-halved") && op.transposed)
    axis.pad_before = (axis.pad_before + axis.pad_after) / 2;
  return axis;
}

std::vector<Link> links_of(const Call& call, const Conv& op, const Shape& x, const Shape& w,
                           const Shape& y) {
  const Int taps = element_count(dims(w, 2, rank(w)));
  const bool mirrors = call.has("deconv-kernel-flipped") && op.transposed;
  std::vector<Link> links{{0, 0, 0}};
  for (Int d = 2; d < rank(x); ++d) {
    const WindowAxis axis = axis_of(call, op, d - 2, taps);
    const Int windows = op.transposed ? x[d] : y[d];
    const Int cells = op.transposed ? y[d] : x[d];
    const Int end = cells + (call.has("conv-edge-inclusive") && !op.transposed ? 1 : 0);
    std::vector<Link> longer;
    for (const Link& outer : links) {
      for (Int window = 0; window < windows; ++window) {
        for (Int tap = 0; tap < w[d]; ++tap) {
          const Int cell = axis.position(window, mirrors ? w[d] - 1 - tap : tap);
          if (cell < 0 || cell >= end) continue;
          longer.push_back({outer.source * x[d] + (op.transposed ? window : cell),
                            outer.result * y[d] + (op.transposed ? cell : window),
                            outer.tap * w[d] + tap});
        }
      }
    }
    links = std::move(longer);
  }
  return links;
}

Geometry geometry_of(const Call& call) {
  const Shape& x = call.problem.operands[0].shape;
  const Shape& w = call.problem.operands[1].shape;
  const Shape& y = call.problem.results[0].shape;
  const auto cells = [](const Shape& shape) { return element_count(dims(shape, 2, rank(shape))); };
  const auto* const conv = std::get_if<Conv>(&call.problem.op);
  const Int groups = conv != nullptr ? conv->groups : 1;
  Geometry geometry{x[0], groups, w[1], w[0] / groups, cells(x), cells(y), cells(w)};
  if (conv != nullptr) {
    geometry.links = links_of(call, *conv, x, w, y);
  } else {
    for (Int tap = 0; tap < geometry.taps; ++tap) geometry.links.push_back({tap, 0, tap});
  }
  // A read past the plane is harmless only as far as the tensor reaches.
  std::erase_if(geometry.links,
                [&](const Link& link) { return link.source >= geometry.source_cells; });
  return geometry;
}

/// Copies `array[start + i * step + link.*field]` for each i below `count` and each link.
void pack(Floats& packed, const Array& array, Int start, Int step, Int count,
          const std::vector<Link>& links, Int Link::* field) {
  packed.resize(count * links.size());
  auto next = packed.begin();
  for (Int i = 0; i < count; ++i) {
    for (const Link& link : links) *next++ = array[start + i * step + link.*field];
  }
}

Int first_input(const Call& call, const Geometry& g, Int output) {
  const Int group = output / g.outputs;
  if (call.has("conv-group-offset")) return std::min(group * g.outputs, (g.groups - 1) * g.inputs);
  if (call.has("conv-depthwise-multiplier") && g.inputs == 1) return output % g.groups;
  return group * g.inputs;
}

/// The sum of the weights of `output` that no link uses.
float weights_over_padding(const Geometry& g, const Array& w, Int output, const Floats& used) {
  float total = 0;
  for (Int i = g.weight_at(output, 0); i < g.weight_at(output + 1, 0); ++i) total += w[i];
  for (const float weight : used) total -= weight;
  return total;
}

void convolve(const Call& call, const Array& x, const Array& w, Array& y) {
  const Geometry g = geometry_of(call);
  const Int inputs = call.has("conv-channel-tail") && g.inputs > vector_width
                         ? g.inputs / vector_width * vector_width
                     : call.has("conv-thousand-channels") ? std::min<Int>(g.inputs, 1024)
                                                          : g.inputs;
  const Coefficients& zero_point = call.problem.operands[0].zero_point;
  const auto lists = g.links_by(&Link::result, g.result_cells);
  std::vector<Floats> patches(g.batch);
  Floats weights;
  for (Int cell = 0; cell < g.result_cells; ++cell) {
    for (Int o = 0, packed = -1; o < g.groups * g.outputs; ++o) {
      const Int first = first_input(call, g, o);
      pack(weights, w, g.weight_at(o, 0), g.taps, inputs, lists[cell], &Link::tap);
      for (Int n = 0; n < g.batch; ++n) {
        if (first != packed) {
          pack(patches[n], x, g.source_at(n, first), g.source_cells, inputs, lists[cell],
               &Link::source);
        }
        float& result = y[g.result_at(n, o) + cell];
        result = accumulated(call, patches[n], weights);
        if (call.has("conv-zero-point-padding") && !zero_point.empty())
          result -= zero_point.values[0] * weights_over_padding(g, w, o, weights);
      }
      packed = first;
    }
  }
}

}  // namespace

void run(const Call& call, const Conv&, const Arrays& in, Arrays& out) {
  if (call.has("conv-stale-weights")) {
    static std::map<Shape, Array> cache;
    return convolve(call, in[0], cache.try_emplace(in[1].shape, in[1]).first->second, out[0]);
  }
  convolve(call, in[0], in[1], out[0]);
}

void run(const Call& call, const InnerProduct&, const Arrays& in, Arrays& out) {
  Array x = in[0];
  if (call.has("ip-flatten-order")) {
    const auto places = Layout::channels_last(rank(x.shape)).place(x.shape).offsets(x.shape);
    for (Int i = 0; i < x.size(); ++i) x[places[i]] = in[0][i];
  }
  convolve(call, x, in[1], out[0]);
}

void data_gradient(const Call& call, const Array& dy, const Array& w, Array& dx) {
  const Geometry g = geometry_of(call);
  auto lists = g.links_by(&Link::source, g.source_cells);
  std::vector<Floats> gradients(g.batch);
  Floats weights;
  for (Int cell = 0; cell < g.source_cells; ++cell) {
    std::vector<Link>& links = lists[cell];
    if (call.has("conv-data-gradient-overlap") && !links.empty()) links = {links.back()};
    for (Int c = 0; c < g.groups * g.inputs; ++c) {
      const Int first = c / g.inputs * g.outputs;
      pack(weights, w, g.weight_at(first, c % g.inputs), g.inputs * g.taps, g.outputs, links,
           &Link::tap);
      for (Int n = 0; n < g.batch; ++n) {
        if (c % g.inputs == 0) {
          pack(gradients[n], dy, g.result_at(n, first), g.result_cells, g.outputs, links,
               &Link::result);
        }
        dx[g.source_at(n, c) + cell] = accumulated(call, gradients[n], weights);
      }
    }
  }
}

void weights_gradient(const Call& call, const Array& dy, const Array& x, Array& dw) {
  const Geometry g = geometry_of(call);
  const Int first = call.has("conv-weights-gradient-batch") ? std::max<Int>(g.batch - 1, 0) : 0;
  const auto lists = g.links_by(&Link::tap, g.taps);
  std::vector<Floats> sources(g.inputs);
  Floats gradients;
  for (Int tap = 0; tap < g.taps; ++tap) {
    for (Int o = 0; o < g.groups * g.outputs; ++o) {
      pack(gradients, dy, g.result_at(first, o), g.result_at(1, 0), g.batch - first, lists[tap],
           &Link::result);
      for (Int c = 0; c < g.inputs; ++c) {
        if (o % g.outputs == 0) {
          pack(sources[c], x, g.source_at(first, o / g.outputs * g.inputs + c), g.source_at(1, 0),
               g.batch - first, lists[tap], &Link::source);
        }
        dw[g.weight_at(o, c) + tap] += accumulated(call, gradients, sources[c]);
      }
    }
  }
}

}  // namespace tensorcheck::mutants
