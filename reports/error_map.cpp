#include "reports/error_map.h"

#include <algorithm>
#include <numeric>

namespace tensorcheck {
namespace {

Int cells_along(Int size) { return std::min(size, ErrorMap::most_cells); }

/// Calls `visit(the cell along each dimension)` for every wrong element.
template <class Visit>
void for_each_wrong(const Shape& shape, const std::vector<bool>& wrong, Visit visit) {
  Index cell(shape.size());
  for (Int i = 0; i < std::ssize(wrong); ++i) {
    if (!wrong[i]) continue;
    for (Int d = rank(shape) - 1, rest = i; d >= 0; rest /= shape[d--])
      cell[d] = rest % shape[d] * cells_along(shape[d]) / shape[d];
    visit(cell);
  }
}

}  // namespace

ErrorMap map_errors(const Shape& shape, const std::vector<bool>& wrong) {
  ErrorMap map{.shape = shape};
  for (const Int size : shape) map.profiles.emplace_back(cells_along(size));
  for_each_wrong(shape, wrong, [&](const Index& cell) {
    for (Int d = 0; d < rank(shape); ++d) ++map.profiles[d][cell[d]];
  });
  if (rank(shape) < 2) return map;

  // A dimension says most when the errors spare some of it, and then when it is long.
  std::vector<Int> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Int d) {
    return std::pair(std::ranges::count(map.profiles[d], 0) > 0, shape[d] > 1);
  });
  map.row_dimension = std::min(order[0], order[1]);
  map.column_dimension = std::max(order[0], order[1]);
  const Int columns = cells_along(shape[map.column_dimension]);
  map.grid.resize(cells_along(shape[map.row_dimension]) * columns);
  for_each_wrong(shape, wrong, [&](const Index& cell) {
    ++map.grid[cell[map.row_dimension] * columns + cell[map.column_dimension]];
  });
  return map;
}

}  // namespace tensorcheck
