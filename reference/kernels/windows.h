#pragma once

// Which cells of a plane the results of pooling and resampling draw on, axis by axis.

#include <vector>

#include "reference/bounds/real.h"
#include "reference/operators/pool.h"
#include "reference/operators/resample.h"

namespace tensorcheck {

/// For each position of a result along one spatial axis, some positions of the operand.
using AxisCells = std::vector<std::vector<Int>>;

/// Those inside x, for a result of shape `y`.
std::vector<AxisCells> cells_of_windows(const Pool& pool, const Shape& x, const Shape& y);
/// Leaves the `cells` that may hold the maximum of `plane` over them: all, where it is not finite.
void keep_maxima(std::vector<Int>& cells, const Bound* plane);

struct WeightedCell {
  Int cell;
  Real weight;
};

/// The cells along one axis that output `o` of `outputs` may draw on, the nearest one first.
std::vector<WeightedCell> samples_along(Interpolation interpolation, Int o, Int outputs, Int size,
                                        const Arithmetic& arithmetic);
/// All that may count as the nearest, each once and in that order.
std::vector<AxisCells> nearest_cells(const Resample& op, const Shape& x,
                                     const Arithmetic& arithmetic);

}  // namespace tensorcheck
