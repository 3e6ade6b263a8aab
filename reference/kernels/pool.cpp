#include <algorithm>
#include <utility>

#include "reference/kernels/gradients.h"
#include "reference/kernels/kernels.h"
#include "reference/kernels/windows.h"

namespace tensorcheck {
namespace {

Bound pooled(const Pool& pool, const std::vector<Bound>& window, Int padded, DType type,
             const Arithmetic& arithmetic) {
  if (pool.kind == PoolKind::max) {
    // A window wholly in the padding has no maximum that anyone documents.
    if (window.empty()) return Bound::anything(-arithmetic.format().max_finite);
    return reduced({.kind = ReduceKind::max, .nan_mode = pool.nan_mode}, window, type, arithmetic);
  }
  const Int count = pool.kind == PoolKind::average ? std::ssize(window) : padded;
  if (count == 0) return Bound::anything();
  return mean_of(window, count, type, arithmetic);
}

}  // namespace

Cells cells_along(const Pool& pool, Int axis, Int size, Int window) {
  Cells cells;
  if (!pool.adaptive.empty()) {
    const Int windows = pool.adaptive[axis];
    const Int end = ((window + 1) * size + windows - 1) / windows;
    for (Int i = window * size / windows; i < end; ++i) cells.real.push_back(i);
    cells.padded = std::ssize(cells.real);
    return cells;
  }
  for (Int tap = 0; tap < pool.kernel[axis]; ++tap) {
    const Int i = pool.window[axis].position(window, tap);
    if (i >= 0 && i < size) cells.real.push_back(i);
    if (i < size + pool.window[axis].pad_after) ++cells.padded;
  }
  return cells;
}

Cells cells_of(const Pool& pool, const Shape& plane, const Index& window) {
  Cells cells{.real = {0}, .padded = 1};
  for (Int d = 0; d < rank(plane); ++d) {
    const Cells along = cells_along(pool, d, plane[d], window[d]);
    std::vector<Int> real;
    for (const Int outer : cells.real) {
      for (const Int i : along.real) real.push_back(outer * plane[d] + i);
    }
    cells = {std::move(real), cells.padded * along.padded};
  }
  return cells;
}

std::vector<AxisCells> cells_of_windows(const Pool& pool, const Shape& x, const Shape& y) {
  std::vector<AxisCells> axes;
  for (Int d = 2; d < rank(x); ++d) {
    AxisCells& along = axes.emplace_back();
    for (Int window = 0; window < y[d]; ++window)
      along.push_back(cells_along(pool, d - 2, x[d], window).real);
  }
  return axes;
}

void keep_maxima(std::vector<Int>& cells, const Bound* plane) {
  double least = -infinity;
  for (const Int cell : cells) {
    if (!plane[cell].finite()) return;
    least = std::max(least, plane[cell].low);
  }
  std::erase_if(cells, [&](Int cell) { return plane[cell].high < least; });
}

void compute(const Pool& pool, const Operands& in, const Arithmetic& arithmetic, BoundTensor& y) {
  const BoundTensor& x = *in[0];
  const Shape x_plane = dims(x.shape(), 2, rank(x.shape()));
  const Shape y_plane = dims(y.shape(), 2, rank(y.shape()));
  const Int x_size = element_count(x_plane);
  const Int y_size = element_count(y_plane);
  std::vector<Bound> window;
  for (Int p = 0; p < y_size; ++p) {
    const Cells cells = cells_of(pool, x_plane, unflatten(y_plane, p));
    for (Int plane = 0; plane < x.shape()[0] * x.shape()[1]; ++plane) {
      window.clear();
      for (const Int cell : cells.real) window.push_back(x[plane * x_size + cell]);
      y[plane * y_size + p] = pooled(pool, window, cells.padded, x.type.dtype, arithmetic);
    }
  }
}

void differentiate(const Pool& pool, const BackwardPass& pass, BoundTensor& dx) {
  const BoundTensor& dy = *pass.in[0];
  const Shape x_plane = dims(dx.shape(), 2, rank(dx.shape()));
  const Shape y_plane = dims(dy.shape(), 2, rank(dy.shape()));
  const Int x_size = element_count(x_plane);
  const Int y_size = element_count(y_plane);
  std::vector<AnyOrderSum> sums(dx.size(), pass.sum());
  for (Int p = 0; p < y_size; ++p) {
    const Cells cells = cells_of(pool, x_plane, unflatten(y_plane, p));
    const AnyOrder weight =
        pass.one_over(pool.kind == PoolKind::average ? std::ssize(cells.real) : cells.padded);
    for (Int plane = 0; plane < dx.shape()[0] * dx.shape()[1] && !cells.real.empty(); ++plane) {
      AnyOrderSum* const of_plane = &sums[plane * x_size];
      const Bound& passed = dy[plane * y_size + p];
      if (pool.kind != PoolKind::max) {
        const AnyOrder share = pass.factor(passed) * weight;
        for (const Int cell : cells.real) of_plane[cell].add(share);
        continue;
      }
      std::vector<Int> maxima = cells.real;
      keep_maxima(maxima, &pass.saved()[plane * x_size]);
      for (const Int cell : maxima) {
        of_plane[cell].add(
            pass.factor(maxima.size() == 1 ? passed : share_of_choice(passed, cell == maxima[0])));
      }
    }
  }
  for (Int i = 0; i < dx.size(); ++i) dx[i] = sums[i].total().bound();
}

}  // namespace tensorcheck
