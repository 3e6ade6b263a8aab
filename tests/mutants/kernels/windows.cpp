// Pooling and resampling.

#include <algorithm>
#include <utility>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

struct Cell {
  Int index;
  float weight = 1;
};
using Cells = std::vector<Cell>;

/// Each cell of `outer` with each of `inner`, which lie along a further axis of this size.
Cells crossed(const Cells& outer, const Cells& inner, Int size) {
  Cells cells;
  cells.reserve(outer.size() * inner.size());
  for (const Cell& a : outer) {
    for (const Cell& b : inner) cells.push_back({a.index * size + b.index, a.weight * b.weight});
  }
  return cells;
}

/// Also multiplies `divisor` by what an average counts along this axis.
Cells window_along(const Call& call, const Pool& op, Int d, Int window, Int size, Int& divisor) {
  Cells cells;
  if (!op.adaptive.empty()) {
    const Int count = op.adaptive[d];
    const Int end = ((window + 1) * size + (call.has("pool-adaptive-end") ? 0 : count - 1)) / count;
    for (Int i = window * size / count; i < end; ++i) cells.push_back({i});
    divisor *= std::ssize(cells);
    return cells;
  }
  WindowAxis axis = op.window[d];
  if (call.has("pool-dilation-ignored")) axis.dilation = 1;
  Int padded = 0;
  for (Int tap = 0; tap < op.kernel[d]; ++tap) {
    const Int i = axis.position(window, tap);
    if (i >= 0 && i < size) cells.push_back({i});
    if (i < size + axis.pad_after || call.has("pool-counts-overhang")) ++padded;
  }
  const bool with_padding = op.kind == PoolKind::average_padded || call.has("pool-counts-padding");
  divisor *= with_padding ? padded : std::ssize(cells);
  return cells;
}

float pooled(const Call& call, const Pool& op, const Floats& values, Int divisor) {
  if (op.kind != PoolKind::max) {
    if (call.has("pool-count-in-a-byte")) divisor = static_cast<std::uint8_t>(divisor);
    const float mean = sum(call, values) / static_cast<float>(divisor);
    const bool truncates = call.has("pool-integer-division") && !is_float(call.source_type());
    return truncates ? std::trunc(mean) : mean;
  }
  float largest = -infinite;
  if (call.has("pool-max-from-zero")) largest = 0;
  if (call.has("pool-max-from-lowest")) largest = std::numeric_limits<float>::lowest();
  for (const float x : values)
    largest = call.has("pool-max-drops-nan") ? std::max(largest, x) : maximum(largest, x);
  return largest;
}

/// The gradient goes to the first of them, or is shared evenly.
Cells passed_to_maxima(const Call& call, Cells maxima, float dy) {
  if (call.has("pool-gradient-strict-maximum") && maxima.size() > 1) return {};
  const bool repeats = call.has("pool-gradient-every-maximum");
  if (!repeats && call.order != Order::pairwise) maxima.resize(1);
  const float count = repeats ? 1 : static_cast<float>(maxima.size());
  for (Cell& cell : maxima) cell.weight = call.fma ? dy * (1 / count) : dy / count;
  return maxima;
}

Cells samples_along(const Call& call, const Resample& op, Int output, Int outputs, Int size) {
  const auto clamped = [&](float cell) { return std::clamp<Int>(std::lround(cell), 0, size - 1); };
  const auto o = static_cast<float>(output);
  if (op.interpolation == Interpolation::nearest) {
    const float centre = call.has("resampling-nearest-floor") ? o : o + 0.5F;
    return {{clamped(std::floor(centre * size / outputs))}};
  }
  const float position = call.has("resampling-align-corners")
                             ? o * (size - 1) / std::max<Int>(outputs - 1, 1)
                             : (o + 0.5F) * size / outputs - 0.5F;
  const float left = std::floor(position);
  return {{clamped(left), 1 - (position - left)}, {clamped(left + 1), position - left}};
}

/// The cells of `x` for the cell `p` of `y`, from those that `along(axis, position, size)` gives.
template <class Along>
Cells cells_for(const Array& x, const Array& y, Int p, Along along) {
  const Index at = unflatten(dims(y.shape, 2, rank(y.shape)), p);
  Cells cells{{0}};
  for (Int d = 0; d < rank(at); ++d)
    cells = crossed(cells, along(d, at[d], x.shape[d + 2]), x.shape[d + 2]);
  return cells;
}

/// Each element of `dx` sums the shares of `dy` that `spread(cells, image, element of dy)` gives
/// it, as the weights of the cells that it returns.
template <class Along, class Spread>
void slide_back(const Call& call, const Array& dy, Array& dx, Along along, Spread spread) {
  std::vector<Floats> terms(dx.size());
  for (Int p = 0; p < dy.size_from(2); ++p) {
    const Cells cells = cells_for(dx, dy, p, along);
    for (Int image = 0; image < dx.shape[0] * dx.shape[1]; ++image) {
      for (const Cell& cell : spread(cells, image, dy[image * dy.size_from(2) + p])) {
        Floats& own = terms[image * dx.size_from(2) + cell.index];
        if (call.has("pool-gradient-overlap")) own.clear();
        own.push_back(cell.weight);
      }
    }
  }
  for (Int i = 0; i < dx.size(); ++i) dx[i] = sum(call, terms[i]);
}

/// Calls `combine(weights, values)` for each result cell of each plane.
template <class Along, class Combine>
void slide(const Array& x, Array& y, Along along, Combine combine) {
  const Int x_cells = x.size_from(2);
  const Int y_cells = y.size_from(2);
  Floats values;
  Floats weights;
  for (Int p = 0; p < y_cells; ++p) {
    const Cells cells = cells_for(x, y, p, along);
    weights.clear();
    for (const Cell& cell : cells) weights.push_back(cell.weight);
    for (Int image = 0; image < x.shape[0] * x.shape[1]; ++image) {
      values.clear();
      for (const Cell& cell : cells) values.push_back(x[image * x_cells + cell.index]);
      y[image * y_cells + p] = combine(weights, values);
    }
  }
}

}  // namespace

void run(const Call& call, const Pool& op, const Arrays& in, Arrays& out) {
  Int divisor = 1;
  slide(
      in[0], out[0],
      [&](Int d, Int at, Int size) {
        if (d == 0) divisor = 1;
        return window_along(call, op, d, at, size, divisor);
      },
      [&](const Floats&, const Floats& values) { return pooled(call, op, values, divisor); });
}

void run(const Call& call, const Resample& op, const Arrays& in, Arrays& out) {
  slide(
      in[0], out[0],
      [&](Int d, Int at, Int size) { return samples_along(call, op, at, op.sizes[d], size); },
      [&](const Floats& weights, const Floats& values) {
        return op.interpolation == Interpolation::nearest ? values[0] : dot(call, weights, values);
      });
}

void run_backward(const Call& call, const Pool& op, const Arrays& in, Arrays& out) {
  Int divisor = 1;
  const auto along = [&](Int d, Int at, Int size) {
    if (d == 0) divisor = 1;
    return window_along(call, op, d, at, size, divisor);
  };
  slide_back(call, in[0], out[0], along, [&](Cells cells, Int image, float dy) {
    if (op.kind != PoolKind::max || cells.empty()) {
      const Int count = call.has("pool-gradient-whole-window") && op.adaptive.empty()
                            ? element_count(op.kernel)
                            : divisor;
      for (Cell& cell : cells) cell.weight = dy / static_cast<float>(count);
      return cells;
    }
    if (call.order == Order::reversed) std::ranges::reverse(cells);
    const auto value = [&](const Cell& cell) {
      return in[1][image * in[1].size_from(2) + cell.index];
    };
    const Cell first = std::ranges::max(cells, {}, value);
    std::erase_if(cells, [&](const Cell& cell) {
      return cell.index != first.index && value(cell) != value(first);
    });
    return passed_to_maxima(call, std::move(cells), dy);
  });
}

void run_backward(const Call& call, const Resample& op, const Arrays& in, Arrays& out) {
  slide_back(
      call, in[0], out[0],
      [&](Int d, Int at, Int size) {
        Cells cells = samples_along(call, op, at, op.sizes[d], size);
        if (call.has("resampling-gradient-edge") && cells.front().index == cells.back().index)
          cells.resize(1);
        const bool is_halfway = (2 * at + 1) * size == 2 * op.sizes[d] * cells[0].index;
        if (call.has("resampling-gradient-halfway-twice") && is_halfway &&
            op.interpolation == Interpolation::nearest)
          cells.push_back({cells[0].index - 1});
        return cells;
      },
      [](Cells cells, Int, float dy) {
        for (Cell& cell : cells) cell.weight *= dy;
        return cells;
      });
}

}  // namespace tensorcheck::mutants
